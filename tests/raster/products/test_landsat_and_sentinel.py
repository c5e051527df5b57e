import contextlib
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from osgeo import gdal

from raster_pca.api import PcaError, apply, pca, stack
from raster_pca.raster.engine.run import Run
from raster_pca.raster.products.download import Download, Request
from raster_pca.raster.products.readers import landsat
from rasters import band_names, read_raster, write_raster
from support import assert_eigenvalues, assert_images, correlated_cube, data

OLI, TM = [f"B{n}" for n in range(1, 8)], ["B1", "B2", "B3", "B4", "B5", "B7"]
MSI = ["B1", "B2", "B3", "B4", "B5", "B6", "B7", "B8", "B8A", "B11", "B12"]


@pytest.mark.parametrize(
    ("product", "names", "gain", "offset"),
    [
        ("LC08_L1*", OLI, 2e-5, -0.1),
        ("LC08_L2*/*MTL.txt", OLI, 2.75e-5, -0.2),
        ("LE07*/*MTL.xml", TM, 2.75e-5, -0.2),
        ("LT05*", TM, 2.75e-5, -0.2),
    ],
)
@pytest.mark.parametrize("mask_clouds", [False, True])
def test_landsat_reads_as_reflectance(tmp_path, product, names, gain, offset, mask_clouds):
    folder, vrt = f"landsat-c2/{product.split('/')[0]}", tmp_path / "stack.vrt"
    stack(data(f"landsat-c2/{product}")[0], vrt, mask_clouds=mask_clouds)
    cube = read_raster(*(data(f"{folder}/*_{name}.TIF")[0] for name in names), fill=0)
    if mask_clouds:
        quality = gdal.Open(data(f"{folder}/*QA_PIXEL.TIF")[0]).ReadAsArray()
        cube[:, np.any([quality >> bit & 1 for bit in range(5)], axis=0)] = np.nan
    assert band_names(vrt) == names
    assert_images(read_raster(vrt, fill=0), cube * gain + offset, 1e-12)
    model = pca(vrt).model
    assert_eigenvalues(model, cube * gain + offset)
    wavelengths = [band.wavelength_nm for band in model.bands]
    assert wavelengths == sorted(wavelengths) and model.bands[0].date


def test_a_tar_is_read_in_place(tmp_path):
    (archive,) = data("landsat-c2/*.tar")
    stack(archive, tmp_path / "stack.vrt")
    with tarfile.open(archive) as tar:
        files = [f"/vsitar/{archive}/{n}" for n in sorted(tar.getnames()) if n[-6:-4] in OLI]
    assert_eigenvalues(pca(tmp_path / "stack.vrt").model, read_raster(*files, fill=0) * 2e-5)


def test_raw_counts_are_refused_by_a_model_of_reflectance(tmp_path):
    stack(data("landsat-c2/LT05*")[0], tmp_path / "stack.vrt")
    with pytest.raises(PcaError, match="different units"):
        apply(data("landsat-c2/LT05*/*SR_B?.TIF"), pca(tmp_path / "stack.vrt").model, None)


def test_a_stack_saved_with_its_product_moves_with_it(tmp_path):
    shutil.copytree(data("landsat-c2/LT05*")[0], tmp_path / "a & b", copy_function=shutil.copyfile)
    (tmp_path / "a & b").chmod(0o755)
    stack(tmp_path / "a & b", tmp_path / "a & b" / "stack.vrt")
    (tmp_path / "a & b").rename(tmp_path / "moved")
    assert len(pca(tmp_path / "moved" / "stack.vrt").model.bands) == 6


@pytest.mark.parametrize("product", ["s2-jp2/*.zip", "s2-jp2/T55JGF"])
def test_sentinel_2_level_1c(tmp_path, product):
    path, vrt = data(product)[0], tmp_path / "stack.vrt"
    stack(path, vrt)
    assert band_names(vrt) == MSI
    if path.endswith(".zip"):
        with zipfile.ZipFile(path) as archive:
            swir = f"/vsizip/{path}/" + next(n for n in archive.namelist() if n.endswith("B11.jp2"))
    else:
        swir = f"{path}/B11.jp2"
    assert_images(read_raster(vrt)[9:10], read_raster(swir, fill=0) / 10000, 1e-12)
    assert_eigenvalues(pca(vrt).model, read_raster(vrt))
    with pytest.raises(PcaError, match="no QA_PIXEL or SCL"):
        stack(path, vrt, mask_clouds=True)


def test_a_simulated_level_2a_safe_with_offsets_and_scene_classes(tmp_path):
    safe = tmp_path / "S2B_MSIL2A_20240701T183921_N0510_R070_T11SNB.SAFE"
    fine = correlated_cube(2, 40, 60).astype("uint16") // 4 * 4
    coarse = correlated_cube(1, 20, 30, seed=1)[0].astype("uint16")
    classes = np.arange(600, dtype="uint8").reshape(20, 30) % 12
    layers = {"B02_10m": fine[0], "B04_10m": fine[1], "B04_20m": coarse, "B11_20m": coarse}
    for name, values in {**layers, "SCL_20m": classes, "AOT_20m": coarse}.items():
        metres = int(name[-3:-1])
        folder = safe / "GRANULE" / "L2A" / "IMG_DATA" / f"R{metres}m"
        folder.mkdir(parents=True, exist_ok=True)
        write_raster(
            folder / f"T11SNB_20240701T183921_{name}.tif", values, (0, metres, 0, 0, 0, -metres)
        )
    offsets = "".join(
        f'<BOA_ADD_OFFSET band_id="{n}">{-1000 - n}</BOA_ADD_OFFSET>' for n in range(13)
    )
    quantification = '<BOA_QUANTIFICATION_VALUE unit="none">10000</BOA_QUANTIFICATION_VALUE>'
    (safe / "MTD_MSIL2A.xml").write_text(f"<a>{quantification}{offsets}</a>")
    stack(safe, tmp_path / "s.vrt", mask_clouds=True)
    counts = np.concatenate([fine.reshape(2, 20, 2, 30, 2).mean(axis=(2, 4)), coarse[None]])
    expected = (counts - np.reshape([1001, 1003, 1011], (3, 1, 1))) / 10000
    expected[:, np.isin(classes, (0, 1, 3, 8, 9, 10))] = np.nan
    assert_images(read_raster(tmp_path / "s.vrt"), expected, 1e-12)
    stack(safe / "MTD_MSIL2A.xml", tmp_path / "s.vrt", resolution=10)
    assert_images(read_raster(tmp_path / "s.vrt")[:1], (fine[:1] - 1001.0) / 10000, 1e-12)


@pytest.mark.parametrize(
    ("product", "message"), [("landsat-c2", "several products"), ("rlogo", "not a product")]
)
def test_a_folder_that_is_not_one_product_is_refused(tmp_path, product, message):
    with pytest.raises(PcaError, match=message):
        stack(data(product)[0], tmp_path / "stack.vrt")


@given(st.integers(0, 14000), st.integers(0, 3000), st.text(max_size=8))
def test_any_damage_to_an_mtl_gives_a_product_or_our_own_error(start, length, insert):
    (path,) = data("landsat-c2/LT05*/*MTL.txt")
    text, name = Path(path).read_text(), "/vsimem/mtl/x_MTL.txt"
    gdal.FileFromMemBuffer(name, (text[:start] + insert + text[start + length :]).encode())
    files = [name, f"/vsimem/mtl/{Path(path).name[:-7]}SR_B1.TIF"]
    with contextlib.suppress(PcaError), contextlib.ExitStack() as resources:
        product = landsat.read(
            Download("x", files, files, ""), Request(Run(), resources, False, "")
        )
        assert all(band.gain > 0 for band in product.bands)
