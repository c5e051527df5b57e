"""The depth of a diagnostic absorption, estimated from whatever bands a sensor has (ours).

Library spectra are mixed into many simulated patches of ground whose true depths are known. A
regression of those depths on the logarithms of the bands gives the weights. They add up to zero,
so brightness does not count, and no scene has a say in them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...statistics.kernels import product
from ..absorption import MINERAL_SPAN_NM, bands_within, continuum_removed

HYDROXYL, IRON_OXIDE = "hydroxyl", "iron oxide"
# The families of the library that each single-mineral target stands for.
MINERALS = {
    "alunite": ("alunite",),
    "illite": ("white mica",),
    "kaolinite": ("kaolinite",),
    "kaolinite-smectite": ("kaolinite", "smectite"),
    "calcite": ("carbonate",),
    "chlorite-epidote": ("chlorite-epidote",),
    "muscovite": ("white mica",),
    "jarosite": ("jarosite",),
}
_CLAYS = ("alunite", "kaolinite", "white mica", "smectite", "pyrophyllite")
RIVALS = (*_CLAYS, "carbonate", "chlorite-epidote", "jarosite", "hydrous")
_FERRIC = ("iron oxide", "jarosite")
_HOSTS = ("rock", "carbonate", "chlorite-epidote")
_HYDROXYL_SPAN_NM, _FERRIC_SPAN_NM = (2080.0, 2280.0), (750.0, 1250.0)
_SHORTWAVE_FROM_NM = 1500  # below this, iron gives a rock its colour, whatever its clay

_PATCHES = 20_000
# Weathered, dusty ground has less contrast than a pure powder: at most these shares of it.
_MOST_MINERAL, _MOST_HOST = 0.5, 0.25
_SLOPE = 0.3  # the deviation of ln(reflectance at 2400 nm / at 400 nm)
_MOST_REDDENING = 0.8  # soils darken toward the blue, by up to this logarithm at 400 nm
_BRIGHTNESS = (0.12, 0.42)
_MOST_PLANTS, _SHARE_WITH_PLANTS = 0.4, 0.4
_BAND_ERROR = 0.01  # a signal-to-noise ratio of 100


@dataclass(frozen=True, eq=False)
class Library:
    wavelengths_nm: np.ndarray  # evenly spaced
    families: Mapping[str, np.ndarray]  # reflectance (spectra, wavelengths)

    def spectra(self, families: Sequence[str]) -> np.ndarray:
        return np.vstack([self.families[family] for family in families])

    def among(self, families: Sequence[str], some: Sequence[str]) -> np.ndarray:
        """Which of the `spectra` of these families belong to `some` of them."""
        sizes = [len(self.families[family]) for family in families]
        return np.repeat([family in some for family in families], sizes)

    def averaging(self, spans_nm: np.ndarray) -> np.ndarray:
        """(bands, wavelengths), for bands with these edges (bands, 2)."""
        nm = self.wavelengths_nm
        half = (nm[1] - nm[0]) / 2
        overlap = np.minimum(nm + half, spans_nm[:, 1:]) - np.maximum(nm - half, spans_nm[:, :1])
        return overlap.clip(0) / overlap.clip(0).sum(axis=1, keepdims=True)

    def depths(self, families: Sequence[str], span_nm: tuple[float, float]) -> np.ndarray:
        """-ln(reflectance / continuum) at each spectrum's deepest point within the span."""
        within = bands_within(self.wavelengths_nm, span_nm)
        removed = continuum_removed(self.spectra(families)[:, within], self.wavelengths_nm[within])
        return -np.log(removed.min(axis=1))


def estimator(target: str, library: Library, spans_nm: np.ndarray) -> np.ndarray:
    """The weights of `depth = weights @ ln(bands) + a constant`, for these edges (bands, 2)."""
    ground = _Simulation(library, spans_nm, ("rock",) if target in MINERALS else _HOSTS)
    depth = ground.add(_FERRIC, _FERRIC_SPAN_NM, _FERRIC)
    used = np.ones(len(spans_nm), bool)
    if target in MINERALS:
        depth = np.sum([ground.add(RIVALS, MINERAL_SPAN_NM, MINERALS[target]) for _ in range(2)], 0)
        used = spans_nm[:, 0] >= _SHORTWAVE_FROM_NM
    else:
        clay = ground.add(_CLAYS, _HYDROXYL_SPAN_NM, _CLAYS)
        depth = clay if target == HYDROXYL else depth
    # Leaves absorb at 2200 nm as clays do, so the weights must learn to allow for them. At 900 nm
    # they are bright, and can only hide iron.
    logs, uncovered = ground.seen(plants=target != IRON_OXIDE)
    weights = np.zeros(len(spans_nm))
    weights[used] = _regression(logs[:, used], depth * uncovered)
    return weights


class _Simulation:
    """Patches of ground. Minerals mix in the logarithm, and plants cover a share of the area."""

    def __init__(self, library: Library, spans_nm: np.ndarray, hosts: Sequence[str]) -> None:
        self._library, self._averaging = library, library.averaging(spans_nm)
        self._random = np.random.RandomState(0)  # its numbers are the same in every numpy
        nm = spans_nm.mean(axis=1)
        self._logs = _SLOPE * self._random.normal(size=(_PATCHES, 1)) * nm / 2000
        self._logs -= _MOST_REDDENING * self._share() * np.exp((400 - nm) / 300)
        for _ in range(2):
            self._mix(hosts, _MOST_HOST * self._share())

    def add(
        self, families: Sequence[str], span_nm: tuple[float, float], counted: Sequence[str]
    ) -> np.ndarray:
        """Add one of these minerals to each patch. Returns its depth if it is `counted`, else 0."""
        amount = _MOST_MINERAL * self._share() ** 2  # mostly a little
        depths = self._library.depths(families, span_nm) * self._library.among(families, counted)
        return amount[:, 0] * depths[self._mix(families, amount)]

    def seen(self, plants: bool) -> tuple[np.ndarray, np.ndarray]:
        """The logarithms (patches, bands) at the sensor, and the share that plants leave bare."""
        low, high = _BRIGHTNESS
        rock = np.exp(self._logs - self._logs.mean(axis=1, keepdims=True))
        rock *= low + (high - low) * self._share()
        cover = plants * _MOST_PLANTS * self._share() * (self._share() < _SHARE_WITH_PLANTS)
        leaves = self._library.families["green plants"] @ self._averaging.T
        values = rock + cover * (leaves[self._random.randint(len(leaves), size=_PATCHES)] - rock)
        return np.log(values), 1 - cover[:, 0]

    def _mix(self, families: Sequence[str], amount: np.ndarray) -> np.ndarray:
        logs = np.log(self._library.spectra(families) @ self._averaging.T)
        drawn = self._random.randint(len(logs), size=_PATCHES)
        self._logs += amount * logs[drawn]
        return drawn

    def _share(self) -> np.ndarray:
        return self._random.random_sample((_PATCHES, 1))


def _regression(logs: np.ndarray, depth: np.ndarray) -> np.ndarray:
    shapes = logs - logs.mean(axis=1, keepdims=True)
    shapes -= shapes.mean(axis=0)
    covariance = product(shapes.T, shapes) / len(shapes) + _BAND_ERROR**2 * np.eye(shapes.shape[1])
    return np.linalg.solve(covariance, depth @ shapes / len(shapes))
