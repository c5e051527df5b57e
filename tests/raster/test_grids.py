import numpy as np
import pytest
from osgeo import gdal, ogr, osr

from raster_pca.api import Area, Imagery, PcaError, pca
from raster_pca.raster.geometry.grid import spatial_reference
from raster_pca.raster.read.files import OpenFiles
from rasters import TRANSFORM, read_raster, write_raster
from support import assert_eigenvalues, assert_images, correlated_cube, data, svd_pca

X, Y = TRANSFORM[0], TRANSFORM[3]
pytestmark = pytest.mark.usefixtures("small_windows")


def at(column, row, size=30):
    return (X + 30 * column, size, 0, Y - 30 * row, 0, -size)


def transform_of(path):
    return gdal.Open(str(path)).GetGeoTransform()


def polygon(*rings, epsg=32611):
    """From rectangles (left, top, right, bottom) in pixels; those after the first are holes."""
    corners = (((a, b), (c, b), (c, d), (a, d), (a, b)) for a, b, c, d in rings)
    text = ",".join(f"({','.join(f'{X + 30 * x} {Y - 30 * y}' for x, y in c)})" for c in corners)
    shape = ogr.CreateGeometryFromWkt(f"POLYGON({text})")
    between = (spatial_reference(f"EPSG:{code}") for code in (32611, epsg))
    shape.Transform(osr.CoordinateTransformation(*between))
    return shape


def test_shifted_inputs_are_cut_to_their_common_area_without_resampling(tmp_path):
    cube = correlated_cube(4, 90, 120)
    first = write_raster(tmp_path / "a.tif", cube[:2, :80, :100].astype("int16"))
    second = write_raster(tmp_path / "b.tif", cube[2:, 7:, 11:], at(11, 7))
    model = pca([first, second], tmp_path / "pc.tif").model
    common = np.concatenate([cube[:2].astype("int16"), cube[2:]])[:, 7:80, 11:100]
    assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(common)[2])
    assert transform_of(tmp_path / "pc.tif") == at(11, 7)
    assert not any("Resampled" in note for note in model.history.notes)


def test_coarsest_averages_the_valid_pixels_and_finest_repeats(tmp_path):
    fine, coarse = correlated_cube(2, 180, 240), correlated_cube(2, 60, 80, seed=1)
    fine[0, :4, :5] = np.nan
    files = [
        write_raster(tmp_path / "f.tif", fine, at(0, 0, 10)),
        write_raster(tmp_path / "c.tif", coarse),
    ]
    averaged = np.ma.masked_invalid(fine.reshape(2, 60, 3, 80, 3)).mean(axis=(2, 4)).filled(np.nan)
    pca(files, tmp_path / "pc.tif")
    assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(np.concatenate([averaged, coarse]))[2])
    repeated = np.concatenate([fine, coarse.repeat(3, 1).repeat(3, 2)])
    assert_eigenvalues(pca(Imagery(files, grid="finest")).model, repeated)
    reference = write_raster(tmp_path / "r.tif", np.ones((50, 70)), at(1 / 3, 2 / 3, 10))
    assert_eigenvalues(pca(Imagery(files, grid_layer=reference)).model, repeated[:, 2:52, 1:71])


@pytest.mark.parametrize(
    ("size", "shift", "south_up"),
    [(20, 0, False), (30, 10, False), (50, 20, False), (20, 10, True)],
)
def test_grids_that_do_not_nest_get_the_area_weighted_mean(tmp_path, size, shift, south_up):
    """The oracle cuts both grids into cells of 10 m, in which they do nest."""
    other = correlated_cube(2, 1800 // size, 2400 // size)
    other[0, 3:9, 4:12] = np.nan
    cells = other.repeat(size // 10, 1).repeat(size // 10, 2)[:, shift // 10 :, shift // 10 :]
    means = np.ma.masked_invalid(cells[:, :150, :210].reshape(2, 50, 3, 70, 3)).mean(axis=(2, 4))
    left, top = X - shift, Y + shift
    place = (left, size, 0, top - 1800, 0, size) if south_up else (left, size, 0, top, 0, -size)
    own = correlated_cube(2, 50, 70, seed=1)
    files = [
        write_raster(tmp_path / "own.tif", own),
        write_raster(tmp_path / "other.tif", other[:, ::-1] if south_up else other, place),
    ]
    model = pca(Imagery(files, grid_layer=files[0]), tmp_path / "pc.tif").model
    expected = np.concatenate([own, means.filled(np.nan)])
    assert_eigenvalues(model, expected)
    assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(expected)[2])


@pytest.mark.parametrize("size", [10, 23])
def test_a_constant_band_is_still_constant_when_resampled(tmp_path, size):
    flat = np.full((200, 250), 1001, "int16")
    flat[::7, ::5] = -1
    files = [
        write_raster(tmp_path / "own.tif", correlated_cube(2, 50, 70).astype("int16")),
        write_raster(tmp_path / "flat.tif", flat, at(0, 0, size), nodata=-1),
    ]
    assert len(pca(files).model.bands) == 2


def test_an_input_in_another_crs_is_warped_as_gdalwarp_would(tmp_path):
    rows, columns = np.mgrid[:100, :120]
    smooth = np.array([np.sin(columns / 19) + rows / 50, np.cos(rows / 13), rows * columns / 4e3])
    first = write_raster(tmp_path / "a.tif", smooth[:2, :90, :110] + 5)
    whole = write_raster(tmp_path / "b.tif", smooth[2] + 5)
    second = str(tmp_path / "geographic.tif")
    gdal.Warp(second, whole, dstSRS="EPSG:4326", xRes=2e-4, yRes=2e-4, dstNodata=-1)
    bounds = (X, Y - 2700, X + 3300, Y)
    options = {"outputBounds": bounds, "width": 110, "height": 90, "errorThreshold": 0}
    gdal.Warp(whole + ".back.tif", second, dstSRS="EPSG:32611", resampleAlg="average", **options)
    pca([first, second], tmp_path / "pc.tif")
    expected = svd_pca(read_raster(first, whole + ".back.tif"))[2]
    assert_images(read_raster(tmp_path / "pc.tif"), expected, 1e-3)


def test_a_class_raster_is_never_averaged(tmp_path):
    cube, classes = correlated_cube(2), np.random.default_rng(0).integers(1, 9, (90, 120), "uint8")
    path = write_raster(tmp_path / "classes.tif", classes, at(0, 0, 10))
    dataset = gdal.Open(path, gdal.GA_Update)
    dataset.GetRasterBand(1).SetCategoryNames(list("abcdefghi"))
    del dataset
    model = pca([write_raster(tmp_path / "a.tif", cube), path]).model
    assert_eigenvalues(model, np.concatenate([cube, classes[None, 1::3, 1::3]]))


def test_one_crs_under_two_names_lines_up():
    files = data("etm-nc2000/lsat7_2000_[12]0.tif") + data("etm-nc2000/strata.tif")
    assert_eigenvalues(pca(files).model, read_raster(*files))


def test_inputs_that_do_not_overlap_are_refused_by_name(tmp_path):
    near = write_raster(tmp_path / "near.tif", correlated_cube())
    for options in ({"transform": at(40, 0)}, {"epsg": 32733}):
        with pytest.raises(PcaError, match=r"(far.tif does not overlap|does not overlap far.tif)"):
            pca([near, write_raster(tmp_path / "far.tif", correlated_cube(), **options)])
    with pytest.raises(PcaError, match=r"bare\.tif .* cannot be laid over"):
        pca([near, write_raster(tmp_path / "bare.tif", correlated_cube(rows=9), None)])


def test_control_points_and_no_georeferencing_are_kept(tmp_path):
    path = write_raster(tmp_path / "in.tif", correlated_cube(), None)
    pca(path, tmp_path / "pc.tif")
    assert gdal.Open(str(tmp_path / "pc.tif")).GetGeoTransform(can_return_null=True) is None
    dataset = gdal.Open(path, gdal.GA_Update)
    points = [gdal.GCP(X + 30 * x, Y - 30 * y, 0, x, y) for x, y in ((0, 0), (40, 0), (0, 30))]
    dataset.SetGCPs(points, spatial_reference("EPSG:32611").ExportToWkt())
    del dataset
    area = Area([bytes(polygon((5, 6, 20, 21)).ExportToWkb())], "EPSG:32611")
    model = pca(Imagery(path, area=area, clip=True), tmp_path / "pc.tif").model
    assert_eigenvalues(model, correlated_cube()[:, 6:21, 5:20])
    written = gdal.Open(str(tmp_path / "pc.tif"))
    assert [(p.GCPX, p.GCPPixel, p.GCPLine) for p in written.GetGCPs()][1] == (X + 1200, 35, -6)


@pytest.mark.parametrize("clip", [False, True])
def test_area_with_holes_and_parts_in_another_crs_and_a_coarser_mask(tmp_path, clip):
    cube = correlated_cube(4, 200, 60)
    shape = ogr.Geometry(ogr.wkbMultiPolygon)
    shape.AddGeometry(polygon((4.2, 10.2, 29.8, 39.8), (10, 20, 15, 25), epsg=4326))
    shape.AddGeometry(polygon((40.2, 150.2, 49.8, 169.8), epsg=4326))
    inside = np.zeros((200, 60), bool)
    inside[10:40, 4:30] = inside[150:170, 40:50] = True
    inside[20:25, 10:15] = False
    mask = np.random.default_rng(0).integers(0, 4, (100, 30), "uint8")
    inside &= np.isin(mask, (1, 2)).repeat(2, 0).repeat(2, 1)
    imagery = Imagery(
        write_raster(tmp_path / "in.tif", cube, options=["COMPRESS=LZW"]),
        area=Area([bytes(shape.ExportToWkb())], "EPSG:4326"),
        mask=write_raster(tmp_path / "mask.tif", mask, at(0, 0, 60), nodata=3),
        clip=clip,
    )
    pca(imagery, tmp_path / "pc.tif")
    _, vectors, clipped = svd_pca(np.where(inside, cube, np.nan))
    whole = np.tensordot(vectors, cube - cube[:, inside].mean(axis=1)[:, None, None], 1)
    assert_images(read_raster(tmp_path / "pc.tif"), clipped[:, 10:170, 4:50] if clip else whole)
    assert transform_of(tmp_path / "pc.tif") == (at(4, 10) if clip else TRANSFORM)


def test_a_small_area_reads_only_its_part(tmp_path, monkeypatch):
    tiles = ["TILED=YES", "BLOCKXSIZE=64", "BLOCKYSIZE=64"]
    path = write_raster(tmp_path / "in.tif", correlated_cube(3, 640, 640), options=tiles)
    for limit in ("WHOLE_VALUES", "_SAMPLE_VALUES"):  # the first look, as at a large raster
        monkeypatch.setattr(f"raster_pca.raster.read.patches.{limit}", 0)
    read, original = [], OpenFiles.read
    monkeypatch.setattr(OpenFiles, "read", lambda *a: (read.append(a[3].size), original(*a)))
    pca(Imagery(path, area=Area([bytes(polygon((300, 300, 330, 330)).ExportToWkb())])))
    assert 0 < sum(read) < 640 * 640 / 10


def test_training_polygons_from_a_file_and_an_ndvi_range():
    files, polygons = data("tm5-rstoolbox/*B[1-5].TIF"), data("tm5-rstoolbox/*.geojson")[0]
    cube = read_raster(*files)
    burnt = gdal.Translate("", files[0], format="MEM")
    burnt.GetRasterBand(1).Fill(0)
    gdal.Rasterize(burnt, polygons, burnValues=[1])
    model = pca(Imagery(files, area=polygons)).model
    assert_eigenvalues(model, np.where(burnt.ReadAsArray() == 1, cube, np.nan))
    ndvi = (cube[3] - cube[2]) / (cube[3] + cube[2])
    model = pca(Imagery(files, bands="B1,B2,B5", ndvi=(-1, 0.3))).model
    assert_eigenvalues(model, np.where(ndvi <= 0.3, cube[[0, 1, 4]], np.nan))


def test_an_area_off_the_raster_and_ndvi_without_wavelengths_are_refused(tmp_path):
    path = write_raster(tmp_path / "in.tif", correlated_cube())
    with pytest.raises(PcaError, match="area lies outside"):
        pca(Imagery(path, area=Area([bytes(polygon((50, 0, 60, 9)).ExportToWkb())])))
    with pytest.raises(PcaError, match="red and near-infrared"):
        pca(Imagery(path, ndvi=(0, 1)))


@pytest.mark.parametrize("half_width", [0.5, 5, 60])
def test_large_and_far_polygons_in_another_crs(tmp_path, half_width):
    cube = correlated_cube()
    to_degrees = osr.CoordinateTransformation(*map(spatial_reference, ("EPSG:32611", "EPSG:4326")))
    longitude, latitude, _ = to_degrees.TransformPoint(X + 600, Y - 300)
    west, east = longitude - half_width, longitude + half_width
    shapes = (
        f"POLYGON(({west} {latitude},{east} {latitude},{east} 10,{west} 10,{west} {latitude}))",
        "POLYGON((50 -50,80 -50,80 50,50 50,50 -50))",
    )
    area = Area([bytes(ogr.CreateGeometryFromWkt(s).ExportToWkb()) for s in shapes], "EPSG:4326")
    model = pca(Imagery(write_raster(tmp_path / "in.tif", cube), area=area)).model
    assert_eigenvalues(model, cube[:, 10:])
