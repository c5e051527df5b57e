"""Generated scenes, for tests that need a plausible one but not a real one."""

import numpy as np
from scipy.ndimage import gaussian_filter

from rasters import write_raster

WAVELENGTHS = [482, 562, 655, 865, 1609, 2201]
# Made up: soil, dark rock, clay, iron oxide and dry grass.
SURFACES = [
    (0.10, 0.15, 0.21, 0.27, 0.36, 0.33),
    (0.07, 0.08, 0.09, 0.11, 0.13, 0.13),
    (0.20, 0.26, 0.32, 0.40, 0.52, 0.28),
    (0.05, 0.11, 0.25, 0.27, 0.38, 0.36),
    (0.06, 0.09, 0.11, 0.25, 0.30, 0.20),
]
RARITY = (0.0, 0.4, 1.6, 1.6, 1.2)


def desert(rows=50, columns=60, seed=0):
    """Reflectance in Landsat's six bands: smooth mixtures of the surfaces, with noise."""
    random = np.random.default_rng(seed)
    fields = gaussian_filter(random.normal(size=(len(SURFACES), rows, columns)), (0, 3, 3))
    cover = np.exp(2 * (fields / fields.std() - np.reshape(RARITY, (-1, 1, 1))))
    cube = np.tensordot(np.transpose(SURFACES), cover / cover.sum(axis=0), 1)
    return (cube + random.normal(0, 0.002, cube.shape)).astype("float32")


def write_landsat_product(folder, cube):
    """A Level 2 product of Landsat 8 with as much of an MTL file as we read."""
    folder.mkdir()
    stem = "LC08_L2SP_041034_20200601_20200610_02_T1"
    entries = {"LANDSAT_PRODUCT_ID": stem, "SENSOR_ID": "OLI_TIRS", "PROCESSING_LEVEL": "L2SP"}
    entries |= {"DATE_ACQUIRED": "2020-06-01", "FILE_NAME_QUALITY_L1_PIXEL": f"{stem}_QA_PIXEL.TIF"}
    write_raster(folder / f"{stem}_QA_PIXEL.TIF", np.full(cube.shape[1:], 21824, "uint16"))
    for number, band in enumerate([0.9 * cube[0], *cube], 1):
        name = entries[f"FILE_NAME_BAND_{number}"] = f"{stem}_SR_B{number}.TIF"
        entries[f"REFLECTANCE_MULT_BAND_{number}"] = 2.75e-5
        entries[f"REFLECTANCE_ADD_BAND_{number}"] = -0.2
        write_raster(folder / name, ((band + 0.2) / 2.75e-5).astype("uint16"), nodata=0)
    (folder / f"{stem}_MTL.txt").write_text("".join(f"{k} = {v}\n" for k, v in entries.items()))
