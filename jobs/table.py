"""PCA of the numeric fields of a table, or of the spectra in its columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.bands.band import listing
from ..core.errors import PcaError
from ..core.methods.pca import principal_components
from ..core.model.history import History
from ..core.model.linear import Model
from ..core.statistics.pixels import Pixels
from ..core.tables.samples import Reading, Samples, samples_of
from ..core.tables.sheet import Sheet
from ..raster.credentials import without_secrets
from ..raster.engine.run import Run
from ..raster.write.staging import PathLike
from .common.delimited import read_delimited
from .common.logs import log_variance
from .common.models import write_model

_OVERBEARING_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Scored:
    sheet: Sheet
    samples: Samples
    model: Model
    scores: np.ndarray  # (components asked for, samples), NaN for an incomplete sample
    warnings: Sequence[str]

    @property
    def incomplete(self) -> int:
        return int(np.isnan(self.scores[0]).sum())


def table(
    source: Sheet | PathLike,
    reading: Reading | None = None,
    *,
    standardize: bool = False,
    normalize: bool = False,
    components: int = 0,
    variance: float | None = None,
    model: PathLike | None = None,
    run: Run | None = None,
) -> Scored:
    """Score every sample of a sheet or a delimited text file, and save the `model` if asked."""
    with run or Run() as run:
        if model is not None:
            run.files.claim(model)
        if not isinstance(source, Sheet):
            run.files.protect([source])
            source = read_delimited(source)
        stage = run.stages(read=1, parse=3, fit=1, write=4)
        stage("parse")
        samples = samples_of(source, reading or Reading(), run.progress)
        stage("fit")
        names = listing([band.name for band in samples.bands], 13)
        run.feedback.info(f"Using {len(samples.bands)} variables: {names}.")
        for note in samples.notes:
            (run.feedback.warn if note in samples.doubts else run.feedback.info)(note)
        pixels = Pixels.of(samples.values)
        pixels = pixels.normalized() if normalize else pixels
        fitted = _fit(samples, pixels, standardize, normalize)
        warnings = [*_incomplete(samples, pixels.valid), *_overbearing(fitted)]
        history = History(
            inputs=(without_secrets(source.source),) if source.source else (),
            input_band_count=max(band.number for band in samples.bands),
            grid_pixel_count=pixels.valid.size,
            notes=(*samples.notes, *warnings),
            command=without_secrets(run.command),
        )
        fitted = replace(fitted, history=history)
        run.feedback.info(f"Statistics from {fitted.moments.count:,} complete samples.")
        log_variance(fitted, run)
        for warning in warnings:
            run.feedback.warn(warning)
        stage("write")
        write_model(fitted, model, run)
        count = fitted.count_to_keep(components, variance)
        count = components or min(count, possible_components(fitted))
        scores = pixels.project(fitted.forward(range(count)), "float64")
        return Scored(source, samples, fitted, scores, warnings)


def possible_components(model: Model) -> int:
    """n samples span no more than n - 1 directions, however many channels they have."""
    return min(model.component_count, int(model.moments.count) - 1)


def _fit(samples: Samples, pixels: Pixels, standardize: bool, normalize: bool) -> Model:
    complete = int(pixels.valid.sum())
    if complete < 2:
        gaps = np.isnan(samples.values).sum(axis=1)
        worst = f" ({samples.bands[gaps.argmax()].name} is missing most)" if gaps.any() else ""
        raise PcaError(
            f"At least two complete samples are needed, but there {'is' if complete else 'are'} "
            f"{complete} of {pixels.valid.size}{worst}: check FIELDS and LAYOUT."
        )
    moments = pixels.moments()
    if not moments.deviation.any():
        raise PcaError("All complete samples are alike, so there is no variation to analyse.")
    return principal_components(
        moments, samples.bands, standardize=standardize, normalize=normalize
    )


def _incomplete(samples: Samples, valid: np.ndarray) -> list[str]:
    absent = np.flatnonzero(~valid).tolist()
    if not absent:
        return []
    kind = "rows" if samples.spectra is None else "spectra"
    names = [samples.spectra[index] if samples.spectra else index + 1 for index in absent]
    which = f"{len(absent)} of {valid.size} ({listing(names)})"
    return [f"Incomplete {kind}, whose scores are NULL: {which}."]


def _overbearing(model: Model) -> list[str]:
    """A field in a smaller unit than the others has larger numbers, and takes PC1 for itself."""
    variance = (model.moments.deviation / model.scale) ** 2
    share, band = variance.max() / variance.sum(), model.bands[variance.argmax()]
    if share < _OVERBEARING_SHARE or band.wavelength_nm:
        return []
    return [
        f"{band.name} alone has {100 * share:.0f} % of the variance, so PC1 is little else: if the "
        "fields differ in unit or range, turn on STANDARDIZE."
    ]
