"""B1 to B7 are the names of two Landsat sensors' bands. Only the pixels tell them apart."""

from __future__ import annotations

from itertools import permutations

import numpy as np

from ...core.bands.matching import find_bands
from ...core.errors import PcaError
from ...raster.engine.engine import Engine
from ...raster.engine.run import Run
from ...raster.products.sensor_bands import by_names, sensors_fitting
from ...raster.read.scene import Scene

_CLEARLY_BETTER = 0.1  # in mean correlation
_RELATED = 0.5


def check_same_sensor(scene: Scene, run: Run) -> None:
    """Refuse two dates whose bands agree better as those of two sensors than as namesakes."""
    half = len(scene.bands) // 2
    ours, theirs = scene.bands[:half], scene.bands[half:]
    unknown = not all(any(band.wavelength_nm for band in its) for its in (ours, theirs))
    possible = sensors_fitting(ours) if unknown else []
    if len(possible) < 2:
        return
    with Engine(scene, run) as engine:
        middle = engine.region_windows[len(engine.region_windows) // 2]
        found = list(engine.fold(lambda block: block.counted.moments(), [middle]))
    if not found or found[0].count < len(scene.bands) ** 2:
        return
    across = found[0].correlation[:half, half:]
    for one, other in permutations(possible, 2):
        partners = find_bands(by_names(ours, one.name), by_names(theirs, other.name))[0]
        rows = [row for row, partner in enumerate(partners) if partner not in (None, row)]
        if rows:
            agreement = np.mean([across[row, partners[row]] for row in rows])
            if agreement > max(across[rows, rows].mean() + _CLEARLY_BETTER, _RELATED):
                raise PcaError(
                    f"BEFORE and AFTER have the same band names, but their pixels suggest "
                    f"{one.name} and {other.name}, whose bands differ: set SENSOR and AFTER_SENSOR."
                )
