"""Fill that is not tagged, and real values that only look like it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from osgeo import gdal

from raster_pca.api import Imagery, PcaError, apply, pca, timeseries
from raster_pca.core.bands.validity import parse_nodata
from raster_pca.core.fill.search import find_fill
from rasters import read_raster, write_raster
from support import assert_eigenvalues, correlated_cube, data

ROWS, COLUMNS = np.indices((300, 300))
COLLAR = (ROWS + COLUMNS < 120) | (COLUMNS - ROWS > 200)
PATCH = (abs(ROWS - 150) < 4) & (abs(COLUMNS - 90) < 5)
REAL = [
    "etm-2002-pair/july.tif",  # with saturated clouds
    "etm-2002-pair/nov.tif",
    "cd-nanjing-north/2002-07-12.tif",
    "s2-rstoolbox/sen2.tif",
    "oli-sistan/Sistan_Landsat8.tif",
    "rlogo/rlogo.tif",  # on flat white
    "jasper-ridge/jasper.bsq",
    "anomalies/hydice_urban.tif",
]


def stored(name):
    dataset = gdal.Open(data(name)[0])
    return dataset.ReadAsArray()


@pytest.fixture
def july():
    return stored(REAL[0])


@pytest.fixture
def count(tmp_path):
    def counted(cube, split=False, given=None, **options):
        parts = enumerate(cube if split else [cube])
        files = [write_raster(tmp_path / f"{n}.tif", part, **options) for n, part in parts]
        return pca(Imagery(files, nodata=given)).model.moments.count

    return counted


def kept(cube):
    cube = cube[:, None]
    return find_fill(cube, np.ones(cube.shape, bool), whole=True).valid.all(axis=0)[0]


@pytest.mark.parametrize("place", [COLLAR, PATCH], ids=["collar", "patch"])
@pytest.mark.parametrize(
    ("dtype", "gain", "fill"),
    [
        ("uint8", 1, 0),
        ("uint8", 1, 255),
        ("int16", 1, -9999),
        ("int16", 40, -9999),
        ("int16", 40, -1),
        ("uint16", 40, 65535),
        ("uint16", 250, 65535),
        ("float32", 1 / 600, -0.2),
        ("float32", 1 / 600, 9.96921e36),
        ("float64", 1, -1234.5),
        ("float32", 1, [-6.2, -6.4, -5.0, -5.1, -1.0, -0.35]),
        ("int32", 1, [-9999, 65535, 0, 255, -32768, 0]),
    ],
)
def test_fill_of_any_value(july, count, place, dtype, gain, fill):
    cube = (july * float(gain)).astype(dtype)
    cube[:, place] = np.reshape(fill, (-1, 1))
    assert count(cube, split=dtype == "int16") == (cube[:, place][:, 0] != cube.T).any(axis=2).sum()


def test_several_fills_in_one_file(july, count):
    cube = july.astype("int16")
    cube[:, COLLAR], cube[:, PATCH], cube[:, 250:260, 50:60] = -9999, -9998, 0
    cube[2, 200:204, 100:110], cube[4, 280, 200] = 20000, 32767
    assert count(cube) == (~COLLAR).sum() - PATCH.sum() - 100 - 40 - 1


def test_bands_whose_zero_collars_differ(july, count):
    cube = july.copy()
    for band, image in enumerate(cube):
        image[120 + 2 * band > ROWS + COLUMNS] = 0
    assert count(cube) == (ROWS + COLUMNS >= 130).sum()


def test_a_collar_with_a_blended_edge_beside_black_shadows(july, count):
    cube = (july - july.min(axis=(1, 2), keepdims=True)).astype("float32")
    cube[:, ROWS + COLUMNS == 120] /= 2
    cube[:, COLLAR] = 0
    assert count(cube) == (~COLLAR).sum()


def test_a_code_that_differs_by_date_is_a_gap(tmp_path):
    cube = read_raster(*data("ndvi-sinop/*.jp2")).astype("int16").clip(500)
    cube[3, 10:20, 10:20] = cube[7, 50:55, 50:60] = -3000
    series = timeseries(write_raster(tmp_path / "in.tif", cube))
    assert series.gaps.filled.tolist() == [0, 0, 0, 100, 0, 0, 0, 50, 0, 0, 0, 0]


def test_a_code_among_the_overshoots_of_lossy_compression(count):
    cube = read_raster(*data("ndvi-sinop/*.jp2")).astype("int16")
    cube[:, :30, :40] = -3000
    assert cube.min() < -3000 and count(cube) == cube[0].size - 1200


@pytest.mark.parametrize("options", [[], ["TILED=YES", "COMPRESS=DEFLATE"]])
def test_small_patches_that_the_sample_of_a_large_raster_misses(july, count, monkeypatch, options):
    monkeypatch.setattr("raster_pca.raster.read.patches.WHOLE_VALUES", 0)
    monkeypatch.setattr("raster_pca.raster.read.patches._SAMPLE_VALUES", 0)
    cube = july.astype("int16")
    cube[:, 77, 33], cube[2, 201, 150], cube[0, 31, 250] = 0, -9999, 32767
    assert count(cube, options=options) == 90000 - 3
    cube[:, COLLAR] = -77
    assert count(cube, options=options) == (~COLLAR).sum() - 1


@pytest.mark.parametrize("name", REAL)
def test_real_scenes_and_their_parts_are_left_alone(name):
    cube, random = stored(name), np.random.default_rng(0)
    assert kept(cube).all()
    for _ in range(6):
        top, left = (random.integers(side - 40) for side in cube.shape[1:])
        bands = np.sort(random.choice(len(cube), 3, replace=False))
        part = cube[bands, top : top + 60, left : left + 60]
        assert kept(part).all()
        assert kept(part.repeat(5, axis=1).repeat(5, axis=2)).all()


def test_saturated_clouds_are_not_fill():
    (path,) = data("formats/RGB2.byte.tif")
    assert pca(path).model.moments.count == np.isfinite(read_raster(path)).all(axis=0).sum()


@settings(max_examples=25)
@given(st.sampled_from(REAL[:5]), st.integers(0, 10**6))
def test_flat_ground_is_data_and_a_code_is_not(name, seed):
    cube, random = stored(name)[:, :120, :120].astype("float32"), np.random.default_rng(seed)
    row, column, side = random.integers(0, 80), random.integers(0, 80), random.integers(5, 40)
    place = np.s_[:, row : row + side, column : column + side]
    cube[place] = cube[:, row, column, None, None].copy()
    assert kept(cube).all()
    cube[place] = random.choice([-9999, -32768, 65535, 0, -0.2 * cube.mean(), 1e20])
    assert kept(cube).sum() == 120 * 120 - side**2


def test_ground_that_fades_into_zero_is_data():
    waves = [np.sin(ROWS / 40 + n / 9) + np.cos(COLUMNS / 50 - n / 7) for n in range(6)]
    rain = np.clip(waves, 0, None) * 100
    assert not rain[:, -1, -1].any() or not rain[:, 200, 150].any()
    assert kept(rain).all()
    assert kept(rain.round().astype("uint16")).all()


def test_water_that_is_zero_in_the_infrared_is_data(july):
    cube = np.clip(july - np.array([0, 0, 20, 45, 40, 25])[:, None, None], 0, None)
    cube[:, COLLAR] = 0
    assert (kept(cube) == ~COLLAR).all()


@pytest.mark.parametrize("bands", ["2000-2400nm", "900-2400nm", "20,50,100,150,180,210"])
def test_a_real_lake_that_is_zero_in_the_infrared_is_data(bands):
    assert pca(Imagery(data("enmap-potsdam/enmap*.tif"), bands)).model.moments.count == 64 * 64


def test_classes_and_masks_among_the_bands_are_data(july):
    july[0], july[1] = 255 * (july[0] > 90), np.where(COLLAR, 200, july[1] // 64)
    assert kept(july).all()


@pytest.mark.parametrize("offset", [(80, 60, 50), (70, 50, 40)])
@pytest.mark.parametrize("tag", [None, -9999])
def test_zeros_of_an_index_are_data_whatever_its_name(tmp_path, july, tag, offset):
    cube = july[:3].astype("int16") - np.array(offset, "int16")[:, None, None]
    names = [f"LC08_L2SP_098084_2021050{n + 1}_NDVI_B5_B4.tif" for n in range(3)]
    files = [write_raster(tmp_path / name, its, nodata=tag) for name, its in zip(names, cube)]
    assert pca(files).model.moments.count == 90000


def test_a_real_cube_with_a_scaled_fill():
    (path,) = data("formats/ang2015*.img")
    assert pca(path).model.moments.count == 40


@pytest.mark.parametrize(
    ("tags", "lost"),
    [
        ({"valid_range": "0, 100"}, 3),
        ({"valid_range": "{0,100}"}, 3),
        ({"valid_max": "101"}, 2),
        ({"valid_range": "0, 1"}, 0),  # left over from a raster in other units
    ],
)
def test_codes_outside_the_valid_range(tmp_path, tags, lost):
    cube = ((correlated_cube() - 1400) / 12).clip(1, 100).astype("uint8")
    cube[0, 3, 3], cube[1, 5, 5], cube[2, 7, 7] = 101, 102, 110
    dataset = gdal.Open(write_raster(tmp_path / "in.tif", cube[:3]), gdal.GA_Update)
    dataset.SetMetadata(tags)
    del dataset
    assert pca(tmp_path / "in.tif").model.moments.count == 1200 - lost


@pytest.mark.parametrize(
    ("text", "ranges"),
    [
        ("-9999, 0;255", [(-9999, -9999), (0, 0), (255, 255)]),
        ("0 -9999", [(0, 0), (-9999, -9999)]),
        ("250-255", [(250, 255)]),
        ("\u221299 to \u221290, 1e-3", [(-99, -90), (0.001, 0.001)]),
        ("-99--90 5..7 8 - 9", [(-99, -90), (5, 7), (8, 9)]),
        (">= 250, nan", [(250, np.inf)]),
        ([0, -1.5], [(0, 0), (-1.5, -1.5)]),
    ],
)
def test_nodata_takes_lists_and_ranges(text, ranges):
    assert parse_nodata(text) == (tuple(ranges), True)


@pytest.mark.parametrize("text", ["-0,2", "1-", "zero", "1-2-3", "<"])
def test_nodata_that_cannot_be_read(text):
    with pytest.raises(PcaError, match="NODATA"):
        parse_nodata(text)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_nodata_ranges_hold_in_the_fit_and_where_it_is_applied(tmp_path, july, dtype):
    path = write_raster(tmp_path / "in.tif", july.astype(dtype))
    model = pca(Imagery(path, nodata="none, 70-72, >250, <20")).model
    lost = (((july >= 70) & (july <= 72)) | (july > 250) | (july < 20)).any(axis=0)
    assert_eigenvalues(model, np.where(lost, np.nan, july))
    apply(path, model, tmp_path / "out.tif")
    assert (np.isnan(read_raster(tmp_path / "out.tif")[0]) == lost).all()


def test_water_vapour_bands_of_a_real_cube_are_left_out(tmp_path):
    (path,) = data("products/emit/emit2025*_ex")
    flagged = pca(path).model
    source = gdal.Open(path)
    cube = source.ReadAsArray()
    nm = [float(source.GetRasterBand(n + 1).GetMetadataItem("wavelength")) for n in range(285)]
    good = [band.number - 1 for band in flagged.bands]
    wet = [n for n in range(285) if n not in good and 1330 < nm[n] < 1990]
    cube[wet] = np.random.default_rng(0).normal(0.3, 0.5, cube[wet].shape)
    used = sorted(good + wet)
    path = write_raster(tmp_path / "in.tif", cube[used], wavelengths=np.take(nm, used))
    np.testing.assert_allclose(pca(path).model.eigenvalues[:5], flagged.eigenvalues[:5], rtol=1e-6)


def test_the_real_noise_of_an_airborne_cube_is_left_out(tmp_path):
    dataset = gdal.OpenEx(data("products/neon/ex.h5")[0], gdal.OF_MULTIDIM_RASTER)
    root = dataset.GetRootGroup()
    cube, nm = (
        root.OpenMDArrayFromFullname(f"/SJER/Reflectance/{name}").ReadAsArray()
        for name in ("Reflectance_Data", "Metadata/Spectral_Data/Wavelength")
    )
    cube = cube.transpose(2, 0, 1).copy()
    wet = ((nm > 1340) & (nm < 1445)) | ((nm > 1790) & (nm < 1955))  # as NEON lists them
    found = pca(write_raster(tmp_path / "all.tif", cube, wavelengths=nm)).model
    clean = pca(write_raster(tmp_path / "dry.tif", cube[~wet])).model
    np.testing.assert_allclose(found.percent[:3], clean.percent[:3], atol=1)


def test_a_laboratory_scan_keeps_its_water_bands():
    assert len(pca(data("fenix-rock/image.dat")).model.bands) == 450
