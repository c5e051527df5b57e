"""The result of both alteration jobs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.methods.alteration.anomalies import STRENGTHS, Marked, classify
from ...core.methods.alteration.colours import palette
from ...core.methods.alteration.model import AlterationModel
from ...core.statistics.pixels import Pixels, Projection
from ...raster.geometry.grid import Grid
from ...raster.write.writer import WrittenRaster
from .bare_ground import Ground
from .leads import Lead
from .target_scores import TargetScores

_HARDLY_ANY = 0.001  # of the bare ground: a twentieth of what a threshold of 2 SD alone marks


@dataclass(frozen=True)
class AlterationMap:
    """What `crosta` and `alteration` return. `findings` has one entry for each target."""

    model: AlterationModel
    ground: Ground
    findings: Sequence[TargetScores]
    grid: Grid
    raster: WrittenRaster | None = None
    guided: WrittenRaster | None = None
    anomalies: WrittenRaster | None = None
    class_counts: Sequence[int] = ()  # by class from 1; empty if no pixel was classified
    class_hectares: Sequence[float] = ()  # the same; empty without a CRS too
    leads: Sequence[Lead] = ()

    @property
    def classes(self) -> list[tuple[str, str]]:
        """The name and colour of each class from 1."""
        names = [
            f"{scored.target}, {strength} (from {limit:g} SD)"
            for scored in self.findings
            for strength, limit in zip(STRENGTHS, scored.thresholds)
        ]
        names += [f"both, {strength}" for strength in STRENGTHS]
        return list(zip(names, palette([scored.target for scored in self.findings])))

    @property
    def anomaly_counts(self) -> dict[str, int]:
        """Anomalous pixels by target, those of both included; empty if none was classified."""
        counts = np.reshape(self.class_counts, (-1, len(STRENGTHS))).sum(axis=1).tolist()
        both = sum(counts[len(self.findings) :])
        return {scored.target: count + both for scored, count in zip(self.findings, counts)}

    def verdicts(self) -> list[str]:
        """A sentence for each target: how much of it there is, if any."""
        return [self._verdict(*its) for its in zip(self.findings, self.anomaly_counts.values())]

    def classified(
        self, pixels: Pixels, guided: np.ndarray | None = None
    ) -> tuple[np.ndarray, list[Marked]]:
        """The classes of these pixels, and each target's anomalies. `guided` may be at hand."""
        bare, detectors = self.ground.bare(pixels), [scored.detector for scored in self.findings]
        if not detectors[0].by_guided:
            weights = np.array([detector.textbook for detector in detectors])
            zeros = np.zeros(len(weights))
            scores = bare.project(Projection(weights, self.ground.moments.mean, zeros))
        elif guided is None:
            scores = self.model.guided.scores(bare, range(len(detectors)))
        else:
            scores = guided
        found = [detector.marked(bare, its) for detector, its in zip(detectors, scores)]
        return classify(bare.valid, found), found

    def _verdict(self, scored: TargetScores, count: int) -> str:
        share, detector = count / max(self.ground.bare_count, 1), scored.detector
        target = "the custom target" if scored.target == "custom" else scored.target
        if detector.min_depth and detector.absorption.unconfirmed:
            return f"No {target} anomalies are marked: it cannot be told from other minerals."
        if share >= _HARDLY_ANY or not detector.min_depth:
            return (
                f"Anomalies of {target} cover {count:,} pixels, {100 * share:.2g} % of the bare "
                "ground."
            )
        which = f"only {count:,} of {self.ground.bare_count:,} bare pixels have" if count else ""
        own = "its own" if detector.absorption.contest else "an"
        return (
            f"{'Hardly any' if count else 'No'} sign of {target} was found: "
            f"{which or 'no bare pixel has'} a high score and {own} absorption "
            f"{detector.min_depth:g} % deeper than that of ordinary ground. It may be absent, "
            "or hidden by cover."
        )
