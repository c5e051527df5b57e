"""Which band is which: sensors, names, dates, headers and axes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from osgeo import gdal

from raster_pca.api import Imagery, PcaError, apply, pca, timeseries
from raster_pca.core.bands.band import Band
from raster_pca.core.bands.matching import pair_bands
from raster_pca.jobs.change.pair import open_pair
from raster_pca.raster.engine.run import Run
from raster_pca.raster.read.stack import Stack
from rasters import read_raster, write_raster
from support import assert_eigenvalues, assert_images, correlated_cube, data

TM, OLI = "SR_B1 SR_B2 SR_B3 SR_B4 SR_B5 SR_B7", "SR_B1 SR_B2 SR_B3 SR_B4 SR_B5 SR_B6 SR_B7"
S30 = "B01 B02 B03 B04 B05 B06 B07 B08 B8A B11 B12"


@pytest.fixture
def named(tmp_path):
    def write(names, file="a"):
        names = names.split()
        return write_raster(tmp_path / f"{file}.tif", correlated_cube(len(names)), names=names)

    return write


def paired(before, after):
    codes = [band.code for band in open_pair(Imagery.of(before), Imagery.of(after), Run()).bands]
    return " ".join(codes[len(codes) // 2 :])


@pytest.mark.parametrize(
    ("names", "fifth_nm"),
    [
        (TM, 1650),
        (OLI, 865),
        ("SR_B1 SR_B2 SR_B3 SR_B4 SR_B5 ST_B6 SR_B7 QA_PIXEL", 1650),
        ("B2 B3 B4 B5 B6 B7", 865),
        ("B01 B02 B03 B04 B05 B06 B07 B09 B10 B11", 865),
        (S30, 704),
        ("B1 B2 B3 B4 B5 B6 B7", None),
        ("B1 B2 B3 B4 B5 B6 B7 B8 B9", None),
        ("B4 B5", None),
    ],
)
def test_the_set_of_names_tells_the_sensor(named, names, fifth_nm):
    (fifth,) = Stack.of(Imagery(named(names))).listed("B5" if fifth_nm else "2").bands
    assert fifth.wavelength_nm == (fifth_nm and pytest.approx(fifth_nm, abs=5))


def test_two_sensors_with_the_same_names_pair_by_wavelength(named):
    assert paired(named(TM), named(OLI, "b")) == "B2 B3 B4 B5 B6 B7"
    assert paired(named("B02 B03 B04 B05 B06 B07"), named(S30, "b")) == "B2 B3 B4 B8A B11 B12"
    both = Stack.of(Imagery([named(TM), named(OLI, "b")]))
    assert [band.wavelength_nm for band in both.listed("5,11").bands] == [1650, 865]


def test_an_unknown_sensor_stops_the_run_until_it_is_named(named, tmp_path):
    before, after = named("B1 B2 B3 B4 B5 B7"), named("B1 B2 B3 B4 B5 B6 B7", "b")
    with pytest.raises(PcaError, match="AFTER_SENSOR"):
        paired(before, after)
    assert paired(before, Imagery(after, sensor="Landsat OLI")) == "B2 B3 B4 B5 B6 B7"
    model = pca(before).model
    with pytest.raises(PcaError, match="set sensor"):
        apply(after, model, tmp_path / "out.tif")
    apply(Imagery(after, sensor="Landsat TM/ETM+"), model, tmp_path / "out.tif", allow_unlike=True)


def test_two_sensors_with_the_very_same_names_are_told_by_their_pixels(tmp_path):
    scene = read_raster(*data("s2-rstoolbox/sen2.tif"))
    thermal, names = scene[10, ::-1], [f"B{number}" for number in range(1, 8)]
    tm = write_raster(
        tmp_path / "a.tif", [*scene[[1, 2, 3, 8, 10]], thermal, scene[11]], names=names
    )
    oli = write_raster(tmp_path / "b.tif", scene[[0, 1, 2, 3, 8, 10, 11]], names=names)
    for pair in ((tm, oli), (oli, tm)):
        with pytest.raises(PcaError, match="pixels suggest"):
            paired(*pair)
    assert paired(tm, tm) == paired(oli, oli) == " ".join(names)


def test_every_stack_heeds_sensor(tmp_path):
    cube = correlated_cube(6)
    path = write_raster(tmp_path / "a.tif", cube)
    assert_eigenvalues(pca(Imagery(path, "800-2300nm", sensor="Landsat OLI")).model, cube[3:])
    with pytest.raises(PcaError, match="6 unlabelled bands"):
        pca(Imagery(path, sensor="ASTER"))


def test_the_sources_of_a_vrt_tell_its_bands(tmp_path):
    codes, cube = sorted(S30.split()), correlated_cube(11)
    names = [f"T11SMB_20200101T000000_{code}.tif" for code in codes]
    files = [write_raster(tmp_path / name, band) for name, band in zip(names, cube)]
    gdal.BuildVRT(str(tmp_path / "a.vrt"), files, separate=True).FlushCache()
    last = Stack.of(Imagery(tmp_path / "a.vrt")).bands[-1]
    assert (last.name, last.wavelength_nm, last.date) == ("B8A", 865, "2020-01-01")


@settings(max_examples=30)
@given(
    st.permutations(range(1, 13)),
    st.permutations(range(1, 13)),
    *[st.sampled_from(["now_bio_{}", "bio{:02d}", "wc2.1_30s_bio_{}_2070", "BIO{}"])] * 2,
)
def test_numbered_layers_find_each_other_in_any_order(ours, theirs, one, other):
    wanted = [Band(one.format(n), i, file=f"{one.format(n)}.tif") for i, n in enumerate(ours, 1)]
    offered = [Band(other.format(n), i) for i, n in enumerate(theirs, 1)]
    assert [theirs[index] for index in pair_bands(wanted, offered)[0]] == ours


def test_position_does_not_overrule_numbers_in_names():
    wanted = [Band(f"x_{n}", i, file=f"x_{n}.tif") for i, n in enumerate((1, 3, 2), 1)]
    with pytest.raises(PcaError, match="not in the order of their numbers"):
        pair_bands(wanted, [Band(f"Band {n}", n) for n in (1, 2, 3)])


@pytest.mark.parametrize("bands", ["", "1-2,4-6"])
def test_a_series_model_pairs_dates_in_date_order(tmp_path, bands):
    cube = correlated_cube(6)
    cube[3, :5] = np.nan  # a gap, which both runs fill

    def year(number, day):
        names = [f"ndvi_{number}-{month:02d}-{day}.tif" for month in range(1, 7)]
        return [write_raster(tmp_path / name, image) for name, image in zip(names, cube)]

    fit = timeseries(Imagery(year(2019, 15)[::-1], bands), tmp_path / "a.tif")
    later = year(2021, 13)
    apply(later[3:] + later[:3], fit.components.model, tmp_path / "b.tif")
    assert_images(read_raster(tmp_path / "b.tif"), read_raster(tmp_path / "a.tif"))


def test_inputs_that_apply_would_ignore_are_refused(named, tmp_path):
    model, out = pca(named("red nir swir")).model, tmp_path / "out.tif"
    with pytest.raises(PcaError, match=r"b\.tif.* two scenes"):
        apply([named("red nir swir"), named("red nir swir", "b")], model, out)
    with pytest.raises(PcaError, match=r"no use for c\.tif"):
        apply([named("red nir swir"), named("height", "c")], model, out)


def test_a_products_other_files_may_come_along(tmp_path):
    model = pca(data("landsat-c2/LC08_L2*/*SR_B[2-7].TIF")).model
    assert apply(data("landsat-c2/LC08_L2*/*.TIF"), model, tmp_path / "a.tif").component_count == 6


def test_an_edited_envi_header_wins(tmp_path):
    cube = correlated_cube(3).astype("float32")
    cube.tofile(tmp_path / "a.bsq")
    head = "ENVI\nsamples = 40\nlines = 30\nbands = 3\ndata type = 4\ninterleave = bsq\n"
    (tmp_path / "a.hdr").write_text(head + "bbl = {0, 1, 1}\nwavelength = {1, 2, 3}\n")
    counts = pca(Imagery(tmp_path / "a.bsq")).model
    gdal.Info(str(tmp_path / "a.bsq"), stats=True)
    assert (tmp_path / "a.bsq.aux.xml").exists()
    edit = "bbl = {1, 0, 1}\nwavelength = {500, 600, 700}\nreflectance scale factor = 10000\n"
    (tmp_path / "a.hdr").write_text(head + edit)
    model = pca(tmp_path / "a.bsq").model
    assert [band.wavelength_nm for band in model.bands] == [500, 700]
    assert_eigenvalues(model, cube[::2].astype(float) / 10000)
    apply(Imagery(tmp_path / "a.bsq", "2,3"), counts, tmp_path / "of_counts.tif")


def test_a_fourth_band_with_continuous_values_is_not_alpha(tmp_path):
    cube = (correlated_cube() / 20).astype("uint8")
    path = write_raster(tmp_path / "a.tif", cube, options=["PHOTOMETRIC=RGB", "ALPHA=YES"])
    assert_eigenvalues(pca(path).model, cube)


@pytest.mark.parametrize("name", ["jasper-ridge/jasper.bsq", "etm-2002-pair/july.tif"])
@pytest.mark.parametrize("axes", [(0, 1, 2), (1, 2, 0), (1, 0, 2)])
def test_a_cube_is_not_read_side_on(tmp_path, name, axes):
    cube = read_raster(*data(name))[:, :70, :80].transpose(axes).copy()
    path = str(tmp_path / "sideways.nc")
    dataset = gdal.GetDriverByName("netCDF").CreateMultiDimensional(path)
    root = dataset.GetRootGroup()
    sides = [root.CreateDimension(f"d{n}", None, None, side) for n, side in enumerate(cube.shape)]
    root.CreateMDArray("cube", sides, gdal.ExtendedDataType.Create(gdal.GDT_Float64)).Write(cube)
    del sides, root, dataset
    if axes[0]:
        with pytest.raises(PcaError, match="side-on"):
            pca(f'HDF5:"{path}"://cube')
    else:
        assert_eigenvalues(pca(f'HDF5:"{path}"://cube').model, cube)
