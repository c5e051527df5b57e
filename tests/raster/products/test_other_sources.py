"""HLS, PlanetScope, STAC items, Sentinel-2 from other sources, and what all products share."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from scenes import desert, write_landsat_product

from raster_pca.api import PcaError, pca, stack
from rasters import TRANSFORM, band_names, read_raster, write_raster
from replicas import passbands_of, place_of
from support import assert_eigenvalues, assert_images, data

rng = np.random.default_rng(0)
EARTH_SEARCH = "products/s2-l2a/S2A_33*"


def copied(pattern, folder):
    shutil.copytree(*data(pattern), folder, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    return folder


@pytest.mark.parametrize(
    ("kind", "codes", "b5"),
    [("L30", "01 02 03 04 05 06 07", 865), ("S30", "01 02 03 04 05 06 07 08 8A 11 12", 704)],
)
def test_hls_with_a_real_fmask(tmp_path, kind, codes, b5):
    stem = f"{tmp_path}/HLS.{kind}.T13RCN.2024128T173909.v2.0"
    real = gdal.Open(*data("products/hls/*Fmask.tif"))
    fmask = real.ReadAsArray()[::60, ::60]
    write_raster(f"{stem}.Fmask.tif", fmask, real.GetGeoTransform(), 32613, 255)
    counts = rng.integers(-50, 4000, (len(codes.split()) + 1, *fmask.shape), "int16")
    counts[:, :3], counts[:, 5, 5] = -9999, 0
    for code, values in zip([*codes.split(), "09"], counts):
        write_raster(f"{stem}.B{code}.tif", values, real.GetGeoTransform(), 32613, -9999)
    out = stack(tmp_path, tmp_path / "s", mask_clouds=True).path
    expected = counts[:-1] / 10000
    expected[:, (counts[0] == -9999) | (fmask & 14 > 0)] = np.nan
    assert_images(read_raster(out, fill=-9999), expected, 1e-12)
    assert passbands_of(out)[0][4] == b5 and place_of(out) == (32613, real.GetGeoTransform())
    model = pca(out).model
    assert_eigenvalues(model, expected)
    assert model.bands[0].date == "2024-05-07"


@pytest.mark.parametrize("chosen", ["*MS.tif", "*101c.json"])
def test_a_real_planetscope_scene(tmp_path, chosen):
    (image,) = data("products/planetscope/*MS.tif")
    out = stack(*data(f"products/planetscope/{chosen}"), tmp_path / "s", mask_clouds=True).path
    gains = [1.81512636125e-05, 1.92266681265e-05, 2.14155262585e-05, 3.22221688359e-05]
    expected = read_raster(image) * np.reshape(gains, (4, 1, 1))
    expected[:, gdal.Open(*data("products/planetscope/*udm.tif")).ReadAsArray() & 3 > 0] = np.nan
    assert_images(read_raster(out, fill=0), expected, 1e-12)
    assert list(passbands_of(out)[0]) == [485, 545, 630, 820] and place_of(out) == place_of(image)
    assert_eigenvalues(pca(out).model, expected)


def test_planetscope_surface_reflectance_ignores_the_coefficients_in_its_xml(tmp_path):
    (xml,) = data("products/planetscope/2023*.xml")
    shutil.copyfile(xml, tmp_path / Path(xml).name)
    stem = f"{tmp_path}/20230217_080024_64_24a3_3B"
    counts, udm2 = rng.integers(1, 5000, (8, 12, 15), "uint16"), np.zeros((8, 12, 15), "uint8")
    udm2[2, 0] = udm2[5, 1] = udm2[1, 2] = 1  # shadow, cloud, snow
    write_raster(f"{stem}_AnalyticMS_SR_8b_clip.tif", counts)
    write_raster(f"{stem}_udm2_clip.tif", udm2)
    out = stack(tmp_path, tmp_path / "s", mask_clouds=True).path
    assert_images(
        read_raster(out), np.where(np.arange(12)[:, None] < 2, np.nan, counts / 1e4), 1e-12
    )
    assert passbands_of(out)[0][6] == 705


@pytest.mark.parametrize("chosen", ["", "S2A_33TWM_20230818_0_L2A.json", "B04.tif", "no item"])
def test_earth_search_has_taken_the_offset_out_already(tmp_path, chosen):
    folder = copied(EARTH_SEARCH, tmp_path / "mine")
    if chosen == "no item":
        next(folder.glob("*.json")).unlink()
    out = stack(folder / chosen.replace("no item", ""), tmp_path / "s", mask_clouds=True).path
    expected = read_raster(*sorted(folder.glob("B0?.tif"))) / 10000
    expected[:, np.isin(gdal.Open(f"{folder}/SCL.tif").ReadAsArray(), (0, 1, 3, 8, 9, 10))] = np.nan
    assert band_names(out) == ["B2", "B3", "B4", "B8"]
    assert_images(read_raster(out, fill=0), expected, 1e-12)
    assert 0.01 < np.nanmedian(expected[2]) < 0.08  # the red of a green summer


def test_an_item_that_keeps_its_offset(tmp_path):
    folder = copied(EARTH_SEARCH, tmp_path / "mine")
    item = next(folder.glob("*.json"))
    item.write_text(re.sub('(offset_applied": )true', r"\1false", item.read_text()))
    out = stack(folder, tmp_path / "s").path
    assert_images(read_raster(out)[:1], read_raster(folder / "B02.tif") / 10000 - 0.1, 1e-12)


def test_a_stac_1_1_item_of_an_unknown_sensor(tmp_path):
    counts = rng.integers(0, 900, (3, 10, 12), "int16")
    counts[:, 0] = -1
    write_raster(tmp_path / "two bands.tif", counts[:0:-1])
    write_raster(tmp_path / "one.tif", counts[0])
    bands = [{"name": f"b{n}", "eo:center_wavelength": n / 2} for n in (1, 2, 3, 4)]
    shared = {"nodata": -1, "raster:scale": 0.5, "raster:offset": 2}
    assets = {
        "two": {"href": "./two%20bands.tif", "bands": [bands[2], bands[1]], **shared},
        "one": {"href": "https://example.invalid/one.tif?token=1", "bands": bands[:1], **shared},
        "far": {"href": "https://example.invalid/far.tif", "bands": bands[3:]},
    }
    item = {"stac_version": "1.1.0", "properties": {"datetime": "2021-02-03T04:05:06Z"}}
    (tmp_path / "i.json").write_text(json.dumps({**item, "assets": assets}))
    out = stack(tmp_path / "i.json", tmp_path / "s").path
    assert_images(read_raster(out), np.where(counts < 0, np.nan, counts / 2 + 2), 1e-12)
    assert list(passbands_of(out)[0]) == [500, 1000, 1500]
    (tmp_path / "i.json").write_text(json.dumps({**item, "assets": {"far": assets["far"]}}))
    with pytest.raises(PcaError, match="downloads nothing"):
        stack(tmp_path / "i.json", tmp_path / "s")


def test_an_aws_tile_with_its_masks(tmp_path):
    folder = copied("s2-jp2/T55JGF", tmp_path / "0")
    for name in ("qi/DETFOO_B01.jp2", "qi/QUALIT_B02.jp2", "preview/B01.jp2"):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(folder / "B09.jp2", folder / name)
    for chosen in (folder, folder / "metadata.xml"):
        out = stack(chosen, tmp_path / "s").path
        assert_images(read_raster(out)[9:10], read_raster(folder / "B11.jp2", fill=0) / 1e4, 1e-12)


@pytest.mark.parametrize(("dtype", "one"), [("float32", 1), ("uint16", 65535)])
def test_a_copernicus_browser_export(tmp_path, dtype, one):
    values = (rng.uniform(0.01, 0.6, (3, 10, 12)) * one).astype(dtype)
    for day in ("01", "06"):
        stem = f"{tmp_path}/2024-05-{day}-00_00_2024-05-{day}-23_59_Sentinel-2_L2A"
        for code, band in zip(("B02", "B8A", "B12"), values):
            write_raster(f"{stem}_{code}_(Raw).tiff", band, (9, 1e-4, 0, 45, 0, -1e-4), 4326)
    with pytest.raises(PcaError, match="several Sentinel-2 scenes"):
        stack(tmp_path, tmp_path / "s")
    stacked = stack(f"{stem}_B12_(Raw).tiff", tmp_path / "s")
    assert_images(read_raster(stacked.path), values.astype(float) / one, 1e-12)
    assert stacked.quantity == "surface reflectance" and stacked.bands[0].date == "2024-05-06"


@pytest.mark.parametrize("suffix", [".vrt", ".tif"])
def test_saturated_and_empty_pixels_enter_no_mean(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("raster_pca.raster.products.vrt._BLOCK", (5, 8))  # many cells
    folder = tmp_path / "S2B_MSIL1C_20200701T183921_N0209_R070_T11SNB.SAFE"
    folder.mkdir()
    coarse = rng.integers(1000, 3000, (2, 10, 12), "uint16")
    fine = coarse[0].repeat(2, 0).repeat(2, 1)
    expected = coarse / 10000
    fine[2, 2], fine[4, 4], fine[6:8, 6:8], coarse[1, 5, 5] = 65535, 0, 65535, 65535
    expected[0, 3, 3] = expected[1, 5, 5] = np.nan
    tiled = ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]
    write_raster(folder / "B02.tif", fine, (0, 10, 0, 0, 0, -10), options=tiled)
    write_raster(folder / "B11.tif", coarse[1], (0, 20, 0, 0, 0, -20))
    stack(folder, tmp_path / f"s{suffix}")
    assert_images(read_raster(tmp_path / f"s{suffix}"), expected, 1e-12)


def test_landsat_level_2_is_saturated_where_its_layer_says(tmp_path):
    folder = copied("landsat-c2/LT05*", tmp_path / "p")
    before = read_raster(stack(folder, tmp_path / "s").path)
    flags = np.zeros((60, 60), "uint16")
    flags[30, 30], flags[31, 31] = 1, 1 << 5  # band 1, and the thermal band
    code, transform = place_of(tmp_path / "s.vrt")
    name = next(folder.glob("*QA_PIXEL.TIF")).name.replace("PIXEL", "RADSAT")
    write_raster(folder / name, flags, transform, code)
    before[:, 30, 30] = np.nan
    assert_images(read_raster(stack(folder, tmp_path / "s").path, fill=0), before, 1e-12)


@pytest.mark.parametrize("suffix", [".vrt", ".tif"])
def test_an_area_is_cut_out_and_clouds_stay_masked(tmp_path, suffix):
    folder = copied("landsat-c2/LE07*", tmp_path / "project" / "p")
    expected = read_raster(stack(folder, tmp_path / "whole.tif", mask_clouds=True).path)
    code, transform = place_of(tmp_path / "whole.tif")
    corners = [(10, 20), (40, 20), (40, 30), (20, 30), (20, 45), (10, 45), (10, 20)]
    ring = [gdal.ApplyGeoTransform(transform, *corner) for corner in corners]
    crs = {"type": "name", "properties": {"name": f"EPSG:{code}"}}
    area = tmp_path / "a.json"
    area.write_text(json.dumps({"type": "Polygon", "coordinates": [ring], "crs": crs}))
    stack(folder, folder.with_name(f"s{suffix}"), area=area, mask_clouds=True)
    out = folder.parent.rename(tmp_path / "moved") / f"s{suffix}"
    expected[:, 30:, 20:] = np.nan
    assert_images(read_raster(out, fill=0), expected[:, 20:45, 10:40], 1e-12)
    assert np.allclose(place_of(out)[1][::3], ring[0])


@pytest.mark.parametrize("name", ["mine.tif", "metadata.xml", "notes.json", "a.h5"])
def test_a_stray_file_does_not_stand_for_its_neighbours(tmp_path, name):
    folder = tmp_path / "downloads"
    write_landsat_product(folder, desert())
    write_landsat_product(folder / "another", desert())
    write_raster(folder / name, np.ones((3, 4, 4), "uint8"), TRANSFORM)
    with pytest.raises(PcaError, match=name):
        stack(folder / name, tmp_path / "s.vrt")


def test_band_files_without_their_metadata_name_it(tmp_path):
    folder = copied("landsat-c2/LC08_L1*", tmp_path / "p")
    next(folder.glob("*MTL.txt")).unlink()
    with pytest.raises(PcaError, match="no usable MTL file"):
        stack(folder, tmp_path / "s.vrt")


def test_a_finer_band_is_averaged_and_not_taken_from_its_overviews(tmp_path):
    fine = rng.integers(1, 1000, (300, 280), "uint16") * 4
    write_raster(tmp_path / "B11.tif", fine[::2, ::2], (0, 20, 0, 0, 0, -20))
    write_raster(tmp_path / "B02.tif", fine, (0, 10, 0, 0, 0, -10))
    gdal.Open(str(tmp_path / "B02.tif"), gdal.GA_Update).BuildOverviews("NEAREST", [2])
    means = fine.reshape(150, 2, 140, 2).mean(axis=(1, 3))
    assert_images(read_raster(stack(tmp_path, tmp_path / "s").path)[:1], means[None], 1e-12)


@pytest.mark.parametrize("pattern", ["landsat-c2/*.tar", "s2-jp2/*.zip"])
@pytest.mark.parametrize("share", [0.1, 0.5])
def test_an_archive_that_is_cut_short(tmp_path, pattern, share):
    whole = Path(*data(pattern))
    (tmp_path / whole.name).write_bytes(whole.read_bytes()[: int(whole.stat().st_size * share)])
    with pytest.raises(PcaError, match=r"cut short|no usable MTL"):
        stack(tmp_path / whole.name, tmp_path / "s.tif")
