"""What change detection returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.bands.band import Band
from ...core.methods.change.components import ChangeFit
from ...core.methods.change.details import ChangeDetails
from ...core.methods.change.no_change import MOST_ITERATIONS
from ...core.model.linear import Model
from ...raster.engine.preview import Preview
from ...raster.geometry.grid import Grid
from ...raster.write.writer import WrittenRaster
from ..common.ground import KM2
from ..common.known_classes import Assessment, unscored
from .change_mask import Tally
from .kinds import ChangedPatch, Kind
from .registration import Shift
from .threshold import Threshold

_SUSPICIOUS_PERCENT = 25
_LEAST_AGREEMENT = 0.5


@dataclass(frozen=True)
class ChangeResult:
    """Of a raster that was not given a path, only a preview is kept."""

    fit: ChangeFit
    grid: Grid
    preview: Preview  # of both dates' bands
    shift: Shift
    components: WrittenRaster | None
    normalized: WrittenRaster | None
    magnitude: WrittenRaster
    histogram: np.ndarray  # of the magnitude, in the bins of core.methods.change.magnitude
    decision: Threshold
    change: WrittenRaster
    tally: Tally  # in pixels
    area: Tally
    area_unit: str  # km² or, without a CRS, pixels
    truth_name: str  # empty without TRUTH
    assessment: Assessment | None
    kind_map: WrittenRaster | None = None  # these three only if kinds or polygons were asked for
    kinds: Sequence[Kind] = ()
    patches: Sequence[ChangedPatch] = ()

    @property
    def model(self) -> Model:
        return self.fit.model

    @property
    def details(self) -> ChangeDetails:
        return ChangeDetails.of(self.model)

    @property
    def pairs(self) -> list[Band]:
        """One band for each that is compared, without a date."""
        before = self.model.bands[: len(self.model.bands) // 2]
        return [replace(band, name=band.code or band.name, date=None) for band in before]

    @property
    def dates(self) -> list[str | None]:
        return [band.date for band in self.model.bands[:: len(self.model.bands) // 2]]

    @property
    def threshold(self) -> float:
        return self.decision.value

    @property
    def automatic_threshold(self) -> float:
        return self.decision.automatic

    @property
    def changed_km2(self) -> float | None:
        return self.area.changed if self.area_unit == KM2 else None

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.fit.agreement < _LEAST_AGREEMENT:
            warnings.append(
                "The dates hardly agree even where they are taken to be unchanged (no band "
                f"correlates above {self.fit.agreement:.2f}), so the result may mean little: check "
                "for cloud, season and registration."
            )
        if self.area.percent > _SUSPICIOUS_PERCENT:
            warnings.append(
                "So much is flagged that the dates may differ in season or cloud. Leave clouds out "
                "with MASK. If more than half of the ground has changed, give STABLE and SAMPLES."
            )
        if not (self.fit.no_change.converged and self.fit.by_band.converged):
            warnings.append(
                f"The search for unchanged ground had not settled after {MOST_ITERATIONS} rounds."
            )
        outlined = sum(patch.pixels for patch in self.patches)
        if 0 < outlined < self.tally.changed:
            warnings.append(
                f"The polygons are the {len(self.patches):,} largest patches, with {outlined:,} of "
                f"{self.tally.changed:,} changed pixels. For all, raise POLYGON_COUNT or MIN_PATCH."
            )
        if self.truth_name and not self.assessment:
            warnings.append(unscored(self.truth_name))
        if self.assessment and not self.assessment.agreement.counts.any(axis=1).all():
            warnings.append(
                f"{self.truth_name} labels only one of change and no change on the map, so kappa "
                "and the area estimates mean nothing. In a raster, check that 0 is not nodata."
            )
        return warnings
