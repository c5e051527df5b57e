"""Leads: patches of one target's anomalies, each with its evidence and its place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.methods.alteration import evidence as rows
from ...core.methods.alteration.anomalies import STRENGTHS, Marked
from ...raster.engine.outlines import Found, Patch, Patches
from ...raster.geometry.degrees import longitude_latitude
from ...raster.geometry.grid import Grid, Window
from ...raster.geometry.pixel_area import PixelAreas
from .target_scores import Anomalies, TargetScores

AGREEING_SD = 1.5
_MEASURES = [rows.TEXTBOOK_SD, rows.GUIDED_SD, rows.RATIO_SD]
_AREA = len(rows.EVIDENCE)  # the row after the evidence; the bands follow it
_LETTERS = {"hydroxyl": "H", "iron oxide": "F"}  # as in the composite


@dataclass(frozen=True, eq=False)
class Lead:
    """Scores are means over its pixels, in standard deviations above the mean of bare ground."""

    target: str
    rank: int  # within its target, from 1
    grade: str  # the class of its peak: weak, moderate or strong
    pixel_count: int
    hectares: float | None  # None without a CRS
    strength: float  # what it is ranked by
    mean_sd: float  # of the score that was classed
    peak_sd: float
    textbook_sd: float
    guided_sd: float
    ratio_sd: float
    ratio: float  # reflecting over absorbing bands
    depth_percent: float  # how much deeper its absorption is than that of ordinary ground
    agreeing: int  # how many of the textbook score, the guided score and the ratio are high
    peak_at: tuple[float, float]  # in map coordinates
    longitude: float | None  # of the peak, in WGS 84
    latitude: float | None
    spectrum: np.ndarray  # the mean of the model's bands
    outline: bytes  # WKB in map coordinates

    @property
    def name(self) -> str:
        """Its label on maps, such as H1."""
        return f"{_LETTERS.get(self.target, self.target[0].upper())}{self.rank}"


def strength(counts: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """The mean evidence less its standard error: size counts only in making the mean surer.

    The score that was classed counts twice.
    """
    return (sums[rows.SCORE] + sums[_MEASURES].sum(axis=0)) / (4 * counts) - 1 / np.sqrt(counts)


class LeadFinder:
    """Gathers each target's patches block by block."""

    def __init__(self, findings: Sequence[TargetScores], wanted: Anomalies, grid: Grid) -> None:
        self._findings, self._most, self._grid = findings, wanted.patches, grid
        self._areas = PixelAreas.of(grid)
        self._patches = [Patches(wanted.patches, strength, wanted.min_patch) for _ in findings]

    def pieces(self, window: Window, found: Sequence[Marked]) -> list[Found | None]:
        """Safe on any thread."""
        return [
            self._pieces(patches, window, marked) if marked.columns.size else None
            for patches, marked in zip(self._patches, found)
        ]

    def add(self, pieces: Sequence[Found | None]) -> None:
        for patches, its in zip(self._patches, pieces):
            if its:
                patches.add(its)

    def ranked(self) -> list[Lead]:
        """By target, then by rank. Targets share the wanted number evenly."""
        ranked = [patches.ranked(self._grid) for patches in self._patches]
        turns = sorted((rank, n) for n, its in enumerate(ranked) for rank in range(len(its)))
        kept = sorted((n, rank) for rank, n in turns[: self._most])
        peaks = np.array([ranked[n][rank].peak_at for n, rank in kept]).reshape(-1, 2)
        return [
            self._lead(self._findings[n], rank + 1, ranked[n][rank], place)
            for (n, rank), place in zip(kept, longitude_latitude(self._grid, peaks).tolist())
        ]

    def _pieces(self, patches: Patches, window: Window, marked: Marked) -> Found:
        areas = np.full(marked.columns.size, self._areas.uniform or 0 if self._areas else 0, "f")
        if self._areas and not self._areas.uniform:
            areas[:] = self._areas.within(window)[np.divmod(marked.columns, window.width)]
        return patches.pieces_at(
            window, marked.columns, np.vstack([marked.evidence, areas, marked.values])
        )

    def _lead(self, scored: TargetScores, rank: int, patch: Patch, place: Sequence[float]) -> Lead:
        mean, peak = patch.sums / patch.pixel_count, float(patch.peak[rows.SCORE])
        longitude, latitude = place if np.isfinite(place).all() else (None, None)
        return Lead(
            target=scored.target,
            rank=rank,
            grade=STRENGTHS[sum(peak >= limit for limit in scored.thresholds[1:])],
            pixel_count=patch.pixel_count,
            hectares=float(patch.sums[_AREA]) / 1e4 if self._areas else None,
            strength=float(strength(np.array(patch.pixel_count), patch.sums)),
            mean_sd=float(mean[rows.SCORE]),
            peak_sd=peak,
            textbook_sd=float(mean[rows.TEXTBOOK_SD]),
            guided_sd=float(mean[rows.GUIDED_SD]),
            ratio_sd=float(mean[rows.RATIO_SD]),
            ratio=float(mean[rows.RATIO]),
            depth_percent=float(mean[rows.DEPTH]),
            agreeing=int(np.sum(mean[_MEASURES] >= AGREEING_SD)),
            peak_at=patch.peak_at,
            longitude=longitude,
            latitude=latitude,
            spectrum=mean[_AREA + 1 :],
            outline=patch.outline,
        )
