import csv
import json
import re
import shutil
import tarfile
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from raster_pca.api import Outputs, PcaError, pca, stack
from raster_pca.raster.products import chunks, cubes
from rasters import read_raster, write_raster
from replicas import (
    EMIT_NAME,
    PRISMA_NAME,
    passbands_of,
    place_of,
    write_emit,
    write_neon,
    write_prisma,
)
from support import assert_eigenvalues, assert_images, data

rng = np.random.default_rng(0)


def dry(nm):
    return ~(((nm >= 1340) & (nm <= 1445)) | ((nm >= 1790) & (nm <= 1955)))


def zipped(path, *files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, f"product/{Path(file).name}")
    return path


def test_a_real_neon_tile(tmp_path):
    (path,) = data("products/neon/ex.h5")
    out = stack(path, tmp_path / "stack").path
    with h5py.File(path) as file:
        cube = file["SJER/Reflectance/Reflectance_Data"][()].transpose(2, 0, 1) / 10000
        nm = file["SJER/Reflectance/Metadata/Spectral_Data/Wavelength"][()]
    assert out.name == "stack.tif" and place_of(out) == (32611, (257000, 1, 0, 4112000, 0, -1))
    assert_images(read_raster(out), cube, 1e-12)
    assert np.allclose(passbands_of(out)[0], nm) and (passbands_of(out)[1] == dry(nm)).all()
    model = pca(out).model
    used = np.isin(np.arange(1, 427), [band.number for band in model.bands])
    assert not (used & ~dry(nm)).any() and used.sum() > 350
    assert_eigenvalues(model, cube[used])
    with pytest.raises(PcaError, match=r"\.tif"):
        stack(path, tmp_path / "stack.vrt")


@pytest.mark.parametrize(
    "storage",
    [
        {},
        {"chunks": (37, 9, 5), "compression": "gzip"},
        {"chunks": (7, 70, 12), "compression": "gzip", "shuffle": True},
        {"chunks": (16, 16, 4), "compression": "gzip", "fletcher32": True},
        {"chunks": (80, 70, 1)},
    ],
)
@pytest.mark.parametrize("inflater", [chunks._inflater, lambda: chunks._with_zlib])
def test_neon_however_it_is_stored(tmp_path, monkeypatch, storage, inflater):
    monkeypatch.setattr(cubes, "PIECE_BYTES", 30_000)
    monkeypatch.setattr(chunks, "_inflater", inflater)
    counts = rng.integers(0, 9000, (80, 70, 12), "int16")
    counts[:5, :9] = -9999
    path = tmp_path / "NEON_D17_SJER_DP3_257000_4111000_reflectance.h5"
    file, array = write_neon(path, counts.shape, np.linspace(400, 1200, 12), **storage)
    array[:74] = counts[:74]  # some chunks are never written
    counts[74:] = 0
    file.close()
    stack(zipped(tmp_path / "a.zip", path), Outputs(tmp_path / "s.tif", compress=True))
    expected = np.where(counts == -9999, np.nan, counts / 10000).transpose(2, 0, 1)
    assert_images(read_raster(tmp_path / "s.tif"), expected, 1e-12)


@given(st.tuples(*[st.integers(1, 3000)] * 3), st.tuples(*[st.integers(0, 3000)] * 3))
def test_pieces_cover_every_band_once(shape, chunk):
    (columns, rows), groups = cubes.pieces(shape, chunk, 2)
    assert [index for group in groups for index in group] == list(range(shape[2]))
    assert rows > 0 and (columns >= shape[1] or columns % 64 == rows % 64 == 0)


@pytest.fixture
def emit(tmp_path):
    """The real mask file, and reflectance to go with it from the spectra of a real chip."""
    mask = shutil.copyfile(
        *data("products/emit/*MASK*"), tmp_path / EMIT_NAME.replace("RFL", "MASK")
    )
    header = Path(*data("products/emit/*.hdr")).read_text()
    nm, good = (
        np.array(re.search(rf"\n{key} = {{(.*?)}}", header)[1].split(","), float)[::5]
        for key in ("wavelength", "bbl")
    )
    spectra = np.fromfile(*data("products/emit/*_ex"), "float32").reshape(10, 285, 10)[:, ::5]
    swath = np.tile(spectra.transpose(0, 2, 1), (20, 20, 1))
    swath += rng.normal(0, 0.003, swath.shape).astype("float32")
    swath[..., good == 0], swath[50] = -0.01, -9999
    with h5py.File(mask) as file:
        x, y, flags = (file[key][()] for key in ("location/glt_x", "location/glt_y", "mask"))
        transform = file.attrs["geotransform"]

    def write(listed=True, **storage):
        described = nm, good if listed else None, x, y, transform
        file, array = write_emit(tmp_path / EMIT_NAME, swath.shape, *described, **storage)
        array[:] = swath
        file.close()

    def on_map(values):
        placed = np.where((x > 0)[..., None], values[y - 1, x - 1], np.nan).transpose(2, 0, 1)
        return np.where(placed == -9999, np.nan, placed)

    return write, on_map(swath), on_map(flags), nm, good > 0


@pytest.mark.parametrize("form", [{}, {"listed": False, "chunks": (50, 90, 9), "compression": 1}])
def test_emit_is_placed_by_its_lookup_table(tmp_path, emit, form):
    write, expected, _, nm, good = emit
    write(**form)
    out = stack(tmp_path, tmp_path / "s").path
    assert_images(read_raster(out), expected, 1e-12)
    assert np.allclose(passbands_of(out)[0], nm)
    assert (passbands_of(out)[1] == (good & dry(nm) if form else good)).all()
    assert_eigenvalues(pca(out).model, expected[passbands_of(out)[1]])
    code, (west, step, _, north, _, _) = place_of(out)
    with h5py.File(*data("products/emit/*MASK*")) as file:
        x, y = file["location/glt_x"][150, 170] - 1, file["location/glt_y"][150, 170] - 1
        seen = file["location/lon"][y, x], file["location/lat"][y, x]
    assert code == 4326
    assert np.allclose((west + 170.5 * step, north - 150.5 * step), seen, 0, 1.5 * step)


def test_emit_clouds_come_from_the_mask_file(tmp_path, emit):
    write, expected, _, _, _ = emit
    mask = tmp_path / EMIT_NAME.replace("RFL", "MASK")
    with pytest.raises(PcaError, match="EMIT_L2A_RFL"):
        stack(mask, tmp_path / "s.tif")
    write()
    with h5py.File(mask, "r+") as file:
        flags = np.zeros(file["mask"].shape, "float32")
        flags[:20, :, 0] = flags[30:40, :, 1] = flags[60:, :, 2] = flags[..., 5] = 1
        file["mask"][:] = flags
        row = file["location/glt_y"][()] - 1
    stack(mask, tmp_path / "s.tif", mask_clouds=True)
    expected[:, (row < 20) | ((row >= 30) & (row < 40))] = np.nan
    assert_images(read_raster(tmp_path / "s.tif"), expected, 1e-12)
    mask.unlink()
    with pytest.raises(PcaError, match="EMIT_L2A_MASK"):
        stack(tmp_path / EMIT_NAME, tmp_path / "s.tif", mask_clouds=True)


def test_prisma_with_its_real_wavelengths(tmp_path):
    rows = list(csv.DictReader(Path(*data("products/prisma/bands.csv")).read_text().splitlines()))
    detectors, reflectance = {}, {}
    for name, before, after, least, most in (("Vnir", 3, 0, 0, 0.75), ("Swir", 0, 2, -0.125, 1)):
        nm = [float(row["wavelength_nm"]) for row in rows if name in row["name"]]
        nm = [0] * before + nm + [0] * after
        counts = rng.integers(1, 60000, (21, len(nm), 26), "uint16")
        counts[:3], counts[9, 20, 9] = 0, 0  # fill, and a dark pixel
        detectors[name] = counts, nm, least, most
        for centre, band in zip(nm, counts.transpose(1, 0, 2)):
            if centre and (centre > 960.4) == (name == "Swir"):
                reflectance[centre] = least + band.astype(float) * (most - least) / 65535
    write_prisma(tmp_path / PRISMA_NAME, detectors, (547452.5, 5953067.5))
    out = stack(zipped(tmp_path / "a.zip", tmp_path / PRISMA_NAME), tmp_path / "s").path
    nm = np.array(sorted(reflectance))
    expected = np.array([reflectance[centre] for centre in nm])
    expected[:, :3] = np.nan
    assert np.allclose(passbands_of(out)[0], nm) and (passbands_of(out)[1] == dry(nm)).all()
    assert_images(read_raster(out), expected, 1e-9)
    assert place_of(out) == (32632, (547437.5, 30, 0, 5953082.5, 0, -30))
    assert_eigenvalues(pca(out).model, expected[dry(nm)])


def test_enmap_with_its_real_metadata_in_the_archives_it_comes_in(tmp_path):
    (path,) = data("products/enmap/*.zip")
    with pytest.raises(PcaError, match="no usable SPECTRAL_IMAGE"):
        stack(path, tmp_path / "s.vrt")
    with zipfile.ZipFile(path) as archive:
        xml = Path(archive.extract(next(n for n in archive.namelist() if "XML" in n), tmp_path))
    stem = str(xml).removesuffix("METADATA.XML")
    nm = np.array(re.findall("<wavelengthCenterOfBand>(.*?)<", xml.read_text()), float)
    counts = rng.integers(0, 5000, (218, 20, 25), "int16")
    counts[:, :2] = -32768
    write_raster(stem + "SPECTRAL_IMAGE.TIF", counts, nodata=-32768)
    for row, layer in enumerate(("CLOUD", "CLOUDSHADOW", "CIRRUS", "SNOW"), 5):
        write_raster(f"{stem}QL_QUALITY_{layer}.TIF", np.uint8(np.indices((20, 25))[0] == row) * 2)
    # The detectors share 904.8 to 985.7 nm. These are SWIR's first bands and VNIR's last.
    kept = ~np.isin(np.arange(1, 219), (79, 81, 83, 85, 88, 89, 91, 93, 95, 96))
    expected = counts[kept] / 10000
    expected[:, [0, 1, 5, 6, 7]] = np.nan
    with tarfile.open(tmp_path / "dims.tar.gz", "w:gz") as tar:
        tar.add(zipped(tmp_path / "a.ZIP", *xml.parent.iterdir()), "ENMAP.HSI.L2A/a.ZIP")
    for product, suffix in ((xml, ".vrt"), (tmp_path / "dims.tar.gz", ".tif")):
        out = stack(product, tmp_path / "s", mask_clouds=True).path
        assert out.suffix == suffix and np.allclose(passbands_of(out)[0], nm[kept])
        assert_images(read_raster(out), expected, 1e-12)
        assert_eigenvalues(pca(out).model, expected[dry(nm[kept])])


CUBE = rng.integers(0, 999, (9, 14, 6)).astype("uint16")
NM = np.linspace(450, 950, 6)


@pytest.mark.parametrize(
    ("variables", "has_wavelengths"),
    [
        ({"salinas": CUBE, "gt": CUBE[..., 0], "SlectBands": np.arange(1, 7)}, False),
        ({"hsi": {"Data": CUBE[..., ::-1], "info": {"wavelength": NM[::-1] / 1000}}}, True),
        ({"cube": CUBE.transpose(2, 0, 1), "wl": NM[:, None]}, True),
        ({"Y": CUBE.transpose(2, 1, 0).reshape(6, -1), "nRow": 9, "nCol": 14}, False),
    ],
)
def test_matlab_cubes(tmp_path, variables, has_wavelengths):
    savemat(tmp_path / "a.mat", variables, do_compression=True)
    savemat(tmp_path / "a_gt.mat", {"gt": CUBE[..., 0]})
    out = stack(tmp_path, tmp_path / "s").path
    assert_images(read_raster(out), CUBE.transpose(2, 0, 1).astype(float), 1e-12)
    model = pca(out).model
    assert_eigenvalues(model, CUBE.transpose(2, 0, 1).astype(float))
    assert [its.wavelength_nm for its in model.bands] == (
        list(NM) if has_wavelengths else [None] * 6
    )


def test_matlab_7_3_with_two_cubes(tmp_path):
    path = tmp_path / "a.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        file["before"], file["after"], file["wavelengths"] = CUBE.T, CUBE.T + 1, NM[None]
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    with pytest.raises(PcaError, match=r"(?i)variable.*after"):
        stack(path, tmp_path / "s.tif")
    stack(path, tmp_path / "s.tif", variable="after")
    assert_images(read_raster(tmp_path / "s.tif"), CUBE.transpose(2, 0, 1) + 1.0, 1e-12)
    assert list(passbands_of(tmp_path / "s.tif")[0]) == list(NM)


@pytest.mark.parametrize("name", ["NEON_a.h5", "ex.h5", EMIT_NAME, PRISMA_NAME, "a.mat"])
def test_a_file_that_is_cut_short_says_so(tmp_path, name):
    file, cube = write_neon(tmp_path / name, (200, 200, 6), NM)
    cube[:] = 1
    file.close()
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:300_000])
    with pytest.raises(PcaError, match="cut short"):
        stack(tmp_path / name, tmp_path / "s.tif")
    assert not (tmp_path / "s.tif").exists()


@pytest.mark.parametrize("part", ["Spectral_Data/Wavelength", "Coordinate_System/Map_Info"])
def test_a_missing_part_is_named(tmp_path, part):
    file, _ = write_neon(tmp_path / "a.h5", (4, 4, 6), NM)
    del file[f"SJER/Reflectance/Metadata/{part}"]
    file.close()
    with pytest.raises(PcaError, match=part):
        stack(tmp_path / "a.h5", tmp_path / "s.tif")


def test_an_area_is_cut_out_of_a_cube(tmp_path):
    (path,) = data("products/neon/ex.h5")
    ring = [[257004, 4111994], [257024.2, 4111994], [257004, 4111973.8], [257004, 4111994]]
    crs = {"type": "name", "properties": {"name": "EPSG:32611"}}
    (tmp_path / "a.json").write_text(
        json.dumps({"type": "Polygon", "coordinates": [ring], "crs": crs})
    )
    expected = read_raster(stack(path, tmp_path / "whole").path)[:, 6:27, 4:25]
    expected[:, np.indices((21, 21)).sum(axis=0) > 19] = np.nan
    out = stack(path, tmp_path / "part", area=tmp_path / "a.json").path
    assert_images(read_raster(out), expected, 1e-12)
    assert place_of(out)[1] == (257004, 1, 0, 4111994, 0, -1)


def test_a_damaged_chunk_is_never_passed_on(tmp_path):
    content = bytearray(Path(*data("products/neon/ex.h5")).read_bytes())
    content[300_000:340_000] = bytes(40_000)
    (tmp_path / "a.h5").write_bytes(content)
    with pytest.raises(PcaError, match="damaged"):
        stack(tmp_path / "a.h5", tmp_path / "s.tif")
