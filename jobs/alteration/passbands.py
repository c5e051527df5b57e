"""The bands of the textbook PCA, which for a cube are averages of its channels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.bands.band import Band
from ...core.errors import PcaError
from ...core.methods.alteration import cover
from ...core.statistics.moments import Moments
from ...raster.engine.engine import Engine
from .recipe import Recipe

_LEAST_CORRELATION, _FEWEST_TO_CORRELATE = 0.1, 2000


@dataclass(frozen=True, eq=False)
class Passbands:
    """The recipe's passbands, as averages of the bands that the scene reads."""

    keys: list[str]
    bands: list[Band]
    averaging: np.ndarray  # (passbands, scene bands)

    @classmethod
    def of(cls, recipe: Recipe, engine: Engine) -> Passbands:
        numbers = [band.number for band in engine.scene.bands]
        rows = {key: np.isin(numbers, its.members) for key, its in recipe.passbands.items()}
        for target in recipe.targets:
            for key in (key for key in target.subset if not rows[key].any()):
                raise PcaError(
                    f"Mapping {target.name} needs {recipe.passbands[key].band.name}, which is "
                    "empty or constant, as ASTER's B4 to B9 are from April 2008: check NODATA, "
                    "AREA and MASK, or use another scene."
                )
        keys = [key for key, row in rows.items() if row.any()]
        averaging = np.array([rows[key] / rows[key].sum() for key in keys])
        return cls(keys, [recipe.passbands[key].band for key in keys], averaging)

    def rows(self, keys: Sequence[str]) -> list[int]:
        return [self.keys.index(key) for key in keys]

    def check_alive(self, moments: Moments) -> None:
        """All bands of real ground share its light and shade. A dead detector's noise does not."""
        nm = np.array([band.wavelength_nm or 0 for band in self.bands])
        shortwave = nm >= cover.SHORTWAVE[1]
        if moments.count < _FEWEST_TO_CORRELATE or shortwave.all() or not shortwave.any():
            return
        correlation = moments.transformed(self.averaging).correlation
        if np.abs(correlation[shortwave][:, ~shortwave]).max() < _LEAST_CORRELATION:
            raise PcaError(
                "The shortwave bands hold only noise, as ASTER's do from April 2008: use another "
                "scene, or map iron from the visible bands with TARGET custom in pca:crosta."
            )
