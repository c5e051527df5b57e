import shutil
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, osr

from raster_pca.api import PcaError, crosta, pca, stack
from rasters import band_names, read_raster, write_raster
from replicas import passbands_of, place_of, write_hdf_eos
from support import assert_eigenvalues, assert_images, data

CODES = ["1", "2", "3N", "4", "5", "6", "7", "8", "9"]
SCENE = "AST_L1T_00305032000040446_20150409135350_78838"
# The handbook's coefficients for that scene's settings: high, high, then normal.
GAINS = np.reshape([0.676, 0.708, 0.862, 0.2174, 0.0696, 0.0625, 0.0597, 0.0417, 0.0318], (9, 1, 1))
rng = np.random.default_rng(0)
VNIR, SWIR = rng.integers(1, 255, (3, 39, 59), "uint8"), rng.integers(1, 255, (6, 20, 30), "uint8")
SWIR[:, [0, -1]] = SWIR[:, :, [0, -1]] = 0
SWIR[2, 7, 7] = 255


def radiance():
    """Corner pixels share their centres, so VNIR pixels weigh 1/4, 1/2 and 1/4."""
    fine = np.pad(VNIR.astype(float), ((0, 0), (1, 1), (1, 1)), "edge")
    fine = fine[:, :-2:2] / 4 + fine[:, 1:-1:2] / 2 + fine[:, 2::2] / 4
    fine = fine[..., :-2:2] / 4 + fine[..., 1:-1:2] / 2 + fine[..., 2::2] / 4
    return (np.concatenate([fine, np.where(SWIR % 255 == 0, np.nan, SWIR)]) - 1) * GAINS


def write_geotiffs(folder, scene=SCENE, xml=True):
    for code, values in zip(CODES, [*VNIR, *SWIR]):
        size, telescope = (15, "VNIR") if values.shape == VNIR.shape[1:] else (30, "SWIR")
        transform = (252000 - size / 2, size, 0, 1744560 + size / 2, 0, -size)
        write_raster(folder / f"{scene}_{telescope}_B0{code}.tif", values, transform, 32648)
    if xml:
        shutil.copyfile(*data(f"products/aster/{SCENE}.hdf.xml"), folder / f"{scene}.hdf.xml")


def assert_radiance(path):
    assert band_names(path) == [f"B{code}" for code in CODES]
    assert_images(read_raster(path)[:, 1:-1, 1:-1], radiance()[:, 1:-1, 1:-1], 1e-6)
    assert_eigenvalues(pca(path).model, radiance())
    assert list(passbands_of(path)[0][[0, 5]]) == [560, 2205]


@pytest.mark.parametrize("suffix", [".vrt", ".tif"])
def test_l1t_geotiffs_with_their_real_metadata(tmp_path, suffix):
    write_geotiffs(tmp_path)
    out = stack(tmp_path / f"{SCENE}_SWIR_B04.tif", tmp_path / f"s{suffix}").path
    assert_radiance(out)
    assert place_of(out) == (32648, (251985, 30, 0, 1744575, 0, -30))


def test_gains_are_never_guessed(tmp_path):
    write_geotiffs(tmp_path, xml=False)
    with pytest.raises(PcaError, match=r"gain setting of B1.*XML"):
        stack(tmp_path, tmp_path / "s.vrt")


def test_dead_swir_is_left_out_so_that_no_mineral_is_mapped(tmp_path, caplog):
    write_geotiffs(tmp_path, SCENE.replace("05032000", "05032009"))
    out = stack(tmp_path, tmp_path / "s").path
    assert band_names(out) == ["B1", "B2", "B3N"] and "April 2008" in caplog.text
    with pytest.raises(PcaError, match="April 2008"):
        crosta(out, tmp_path / "c.tif", target="alunite")


def test_a_scene_with_its_telescopes_off():
    (path,) = data("products/aster/*_2788.hdf.xml")
    with pytest.raises(PcaError, match="no visible or shortwave"):
        stack(path, Path(path).with_name("s.tif"))


def test_without_hdf4_it_says_what_to_download(tmp_path, monkeypatch):
    (tmp_path / f"{SCENE}.hdf").write_bytes(b"\x0e\x03\x13\x01")
    monkeypatch.setattr(gdal, "GetDriverByName", lambda name: None)
    with pytest.raises(PcaError, match="as GeoTIFFs"):
        stack(tmp_path, tmp_path / "s.tif")


@pytest.mark.parametrize(
    ("north", "code", "top"), [(1744560, 32648, 1744575), (-2400000, 32748, 7600015)]
)
def test_l1t_hdf_eos(tmp_path, north, code, top):
    pytest.importorskip("pyhdf")
    fields = [(f"ImageData{code}", values) for code, values in zip(CODES, [*VNIR, *SWIR])]
    attributes = {
        "UPPERLEFTM": f"({north}.0, 252000.0)",
        "LOWERRIGHTM": f"({north - 19 * 30}.0, {252000 + 29 * 30}.0)",
        "UTMZONENUMBER": 48,
        **{f"INCL{code}": gain for code, gain in zip(CODES, GAINS.ravel())},
    }
    swaths = {"VNIR_Swath": dict(fields[:3]), "SWIR_Swath": dict(fields[3:])}
    write_hdf_eos(tmp_path / f"{SCENE}.hdf", swaths, attributes)
    out = stack(tmp_path / f"{SCENE}.hdf", tmp_path / "s").path
    assert out.suffix == ".tif" and place_of(out) == (code, (251985, 30, 0, top, 0, -30))
    assert_radiance(out)


@pytest.mark.parametrize("form", ["hdf", "bare hdf", "tif"])
def test_surface_reflectance_on_its_turned_grid(tmp_path, form):
    if "hdf" in form:
        pytest.importorskip("pyhdf")
    counts = rng.integers(1, 900, (9, 20, 30), "uint16")
    across, up = 30 * np.cos(0.15), -30 * np.sin(0.15)
    turned = np.array([500000, across, up, 4200000, up, -across])
    utm = osr.SpatialReference()
    utm.ImportFromEPSG(32611)
    wgs84 = osr.SpatialReference()
    wgs84.ImportFromEPSG(4326)
    to_degrees = osr.CoordinateTransformation(utm, wgs84)
    for telescope, part, fine in (("VNIR", slice(3), 2), ("SWIR", slice(3, 9), 1)):
        stem = f"{tmp_path}/AST_07XT_00305152002062311_2019080506131{fine}_8698"
        images = counts[part].repeat(fine, 1).repeat(fine, 2)
        fields = {f"Band{code}": image for code, image in zip(CODES[part], images)}
        transform = tuple((turned / [1, fine, fine, 1, fine, fine]).tolist())
        swath = f"SurfaceReflectance{telescope}"
        for field, image in fields.items() if form == "tif" else ():
            write_raster(f"{stem}.{swath}.{field}.tif", image, transform)
        if "hdf" in form:
            pixels = [(x * 3 * fine + 0.5, y * 2 * fine + 0.5) for y, x in np.ndindex(11, 11)]
            points = [gdal.ApplyGeoTransform(transform, *pixel) for pixel in pixels]
            degrees = np.reshape(
                [to_degrees.TransformPoint(*map(float, its)) for its in points], (11, 11, 3)
            )
            lattice = {"Latitude": degrees[..., 0].copy(), "Longitude": degrees[..., 1].copy()}
            stated = {"SHORTNAME": '"AST_07XT"'}
            for code in CODES[part]:
                stated |= {f"MPMETHOD{code}": '"UTM"', f"UTMZONECODE{code}": 11}
            stated = stated if form == "hdf" else {}
            write_hdf_eos(f"{stem}.hdf", {swath: fields}, stated, {swath: lattice})
    out = stack(tmp_path, tmp_path / "s").path
    assert_images(read_raster(out), counts / 1000, 1e-12)
    assert place_of(out)[0] == 32611 and np.allclose(place_of(out)[1], turned, 0, 1e-3)
    assert_eigenvalues(pca(out).model, counts / 1000)
