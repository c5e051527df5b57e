import numpy as np
import pytest
from osgeo import gdal

from raster_pca.api import (
    Feedback,
    Imagery,
    Outputs,
    PcaError,
    Run,
    apply,
    inverse,
    load_model,
    merge,
    pca,
)
from rasters import band_names, read_raster, write_raster
from support import assert_eigenvalues, assert_images, correlated_cube, data, svd_pca

SCENES = ["tm5-rstoolbox/*.TIF", "etm-nc2000/lsat*.tif", "salinas-a/*.bsq", "jasper-ridge/*.bsq"]
NAMES, WAVELENGTHS = ["blue", "red", "nir", "swir"], [480, 660, 830, 1650]


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("pattern", SCENES)
def test_real_scenes_agree_with_svd_and_invert(tmp_path, pattern, standardize):
    files, scores = data(pattern), tmp_path / "pc.tif"
    cube = read_raster(*files)
    model = pca(files, scores, standardize=standardize).model
    assert_eigenvalues(model, cube)
    assert_images(read_raster(scores), svd_pca(cube, standardize)[2])
    inverse(scores, model, tmp_path / "back.tif")
    assert_images(read_raster(tmp_path / "back.tif"), cube + 0 * cube.sum(axis=0), 1e-6)


def test_reproduces_the_deviations_in_rstoolboxs_manual():
    model = pca(data("rlogo/rlogo.tif")).model
    assert model.moments.count == 7777
    expected = [124.8147718, 17.08415063, 1.456422555]
    np.testing.assert_allclose(np.sqrt(model.eigenvalues), expected, rtol=1e-9)


def test_adding_1e9_changes_nothing_beyond_rounding(tmp_path, small_windows):
    cube = np.round(correlated_cube(rows=200) * 1024) / 1024  # so that the sum itself is exact
    model = pca(write_raster(tmp_path / "high.tif", cube + 1e9), tmp_path / "pc.tif").model
    assert_eigenvalues(model, cube, 1e-9)
    assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(cube)[2], 1e-6)
    inverse(tmp_path / "pc.tif", model, tmp_path / "back.tif")
    assert_images(read_raster(tmp_path / "back.tif") - 1e9, cube, 1e-6)


@pytest.mark.parametrize(
    ("options", "bands"),
    [
        (["TILED=YES", "BLOCKXSIZE=32", "BLOCKYSIZE=48"], 4),
        (["TILED=YES", "BLOCKXSIZE=64", "BLOCKYSIZE=64", "COMPRESS=DEFLATE"], 4),
        (["INTERLEAVE=BAND", "BLOCKYSIZE=7"], 4),
        (["INTERLEAVE=PIXEL"], 20),
        (["INTERLEAVE=PIXEL", "TILED=YES", "ENDIANNESS=BIG"], 20),
        (["COMPRESS=LZW", "BLOCKYSIZE=150"], 4),
    ],
)
def test_any_layout_and_thread_count_gives_one_result(tmp_path, small_windows, options, bands):
    cube = correlated_cube(bands, 150, 210).astype("int16")
    cube[1, :70, :130] = cube[2, 100, 100] = -1
    path = write_raster(tmp_path / "in.tif", cube, nodata=-1, options=options)
    imagery = Imagery(path, bands=f"2-{bands}")
    models = [pca(imagery, tmp_path / f"{n}.tif", run=Run(threads=n)).model for n in (1, 5)]
    assert_eigenvalues(models[0], read_raster(path)[1:])
    assert_images(read_raster(tmp_path / "1.tif"), svd_pca(read_raster(path)[1:])[2])
    np.testing.assert_array_equal(models[0].eigenvectors, models[1].eigenvectors)
    assert (tmp_path / "1.tif").read_bytes() == (tmp_path / "5.tif").read_bytes()


def test_scale_offset_flip_and_names(tmp_path):
    cube = correlated_cube().astype("uint16")
    path = write_raster(tmp_path / "in.tif", cube, scale=2.75e-5, offset=-0.2)
    result = pca(path, Outputs(tmp_path / "pc.tif", variance=95), flip="2")
    values, _, scores = svd_pca(cube * 2.75e-5 - 0.2)
    assert_images(read_raster(tmp_path / "pc.tif"), scores[:2] * [[[1]], [[-1]]])
    share = 100 * values / values.sum()
    assert band_names(tmp_path / "pc.tif") == [f"PC1 ({share[0]:.1f}%)", f"PC2 ({share[1]:.1f}%)"]
    np.testing.assert_allclose(result.model.moments.mean, cube.mean(axis=(1, 2)) * 2.75e-5 - 0.2)


@pytest.mark.parametrize(
    ("name", "options"),
    [("pc.img", []), ("pc.dat", []), ("pc.tif", ["COMPRESS=DEFLATE", "TILED=YES", "BIGTIFF=YES"])],
)
def test_other_formats_and_creation_options(tmp_path, small_windows, name, options):
    cube = correlated_cube(rows=300)
    cube[0, 0, :5] = np.nan
    pca(write_raster(tmp_path / "in.tif", cube), Outputs(tmp_path / name, creation_options=options))
    assert_images(read_raster(tmp_path / name), svd_pca(cube)[2])
    assert band_names(tmp_path / name)[0].startswith("PC1 (")
    assert not any(b"partial" in file.read_bytes() for file in tmp_path.iterdir())
    if options:
        assert (tmp_path / name).read_bytes()[:4] == b"II+\0"


@pytest.fixture
def fitted(tmp_path):
    cube = correlated_cube()
    cube[2, 4, 5] = np.nan
    path = write_raster(tmp_path / "in.tif", cube, names=NAMES, wavelengths=WAVELENGTHS)
    pca(path, Outputs(tmp_path / "pc.tif", tmp_path / "m.json"))
    return cube, tmp_path / "m.json"


def test_apply_finds_the_bands_in_another_order(tmp_path, fitted):
    cube, model = fitted
    shuffled = write_raster(tmp_path / "other.tif", cube[::-1], wavelengths=WAVELENGTHS[::-1])
    apply(shuffled, model, tmp_path / "out.tif")
    assert_images(read_raster(tmp_path / "out.tif"), svd_pca(cube)[2])


def test_apply_refuses_other_bands_and_other_units(tmp_path, fitted):
    cube, model = fitted
    for values, message in ((cube[:3], "needs swir"), (cube / 10000, "different units")):
        other = write_raster(tmp_path / "other.tif", values, names=NAMES)
        with pytest.raises(PcaError, match=message):
            apply(other, model, tmp_path / "out.tif")
    assert not (tmp_path / "out.tif").exists()


def test_inverse_of_edited_and_cut_down_scores(tmp_path, fitted):
    cube, model = fitted
    _, vectors, scores = svd_pca(cube)
    mean = np.nanmean(cube + 0 * scores[0], axis=(1, 2))[:, None, None]
    expected = mean + np.tensordot(vectors[[0, 2]].T, scores[[0, 2]], 1)
    zeroed = np.nan_to_num(scores * [[[1]], [[0]], [[1]], [[0]]], nan=-9999)
    for inputs, keep in (
        (tmp_path / "pc.tif", "1,3"),
        (write_raster(tmp_path / "zeroed.tif", zeroed, nodata=-9999), ""),
        (write_raster(tmp_path / "cut.tif", scores[[2, 0]], names=["PC3 (1%)", "PC1 (9%)"]), ""),
        (write_raster(tmp_path / "unnamed.tif", scores[[0, 2]]), "1,3"),
        ([write_raster(tmp_path / f"my_pc{n}.tif", scores[n - 1]) for n in (3, 1)], ""),
    ):
        inverse(inputs, model, tmp_path / "back.tif", keep=keep)
        assert_images(read_raster(tmp_path / "back.tif"), expected, 1e-6)
    assert band_names(tmp_path / "back.tif") == NAMES
    restored = gdal.Open(str(tmp_path / "back.tif"))
    assert float(restored.GetRasterBand(4).GetMetadataItem("wavelength")) == 1650


def test_inverse_refuses_what_are_not_the_models_scores(tmp_path, fitted):
    _, model = fitted
    pca(tmp_path / "in.tif", tmp_path / "other.tif", standardize=True)
    for path, message in (("in.tif", "not components"), ("other.tif", "another model")):
        with pytest.raises(PcaError, match=message):
            inverse(tmp_path / path, model, tmp_path / "back.tif")


@pytest.mark.parametrize("standardize", [False, True])
def test_merged_halves_equal_the_whole(tmp_path, standardize):
    cube = read_raster(*data("s2-rstoolbox/sen2.tif"))
    names = band_names(data("s2-rstoolbox/sen2.tif")[0])
    halves = (
        write_raster(tmp_path / "top.tif", cube[:, :90], names=names),
        write_raster(tmp_path / "bottom.tif", cube[::-1, 90:], names=names[::-1]),
    )
    for half in halves:
        pca(half, Outputs(model=f"{half}.json"), standardize=standardize)
    merge([f"{half}.json" for half in halves], tmp_path / "whole.json")
    merged = load_model(tmp_path / "whole.json")
    assert_eigenvalues(merged, cube, 1e-12)
    np.testing.assert_allclose(merged.eigenvectors, svd_pca(cube, standardize)[1], atol=1e-9)


def test_fit_merge_apply_on_a_dask_cluster(tmp_path):
    from dask.distributed import Client

    cube = correlated_cube(rows=90)
    tiles = [write_raster(tmp_path / f"{n}.tif", cube[:, n : n + 30]) for n in (0, 30, 60)]
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as c:
        model = merge([result.model for result in c.gather(c.map(pca, tiles))])
        c.gather([c.submit(apply, tile, model, f"{tile}.pc.tif") for tile in tiles])
    mosaic = np.concatenate([read_raster(f"{tile}.pc.tif") for tile in tiles], axis=1)
    assert_images(mosaic, svd_pca(cube)[2])


def test_written_blocks_do_not_pile_up_in_gdals_cache(tmp_path, small_windows):
    class Watcher(Feedback):
        most = 0

        def progress(self, fraction):
            self.most = max(self.most, gdal.GetCacheUsed() - before)

    tiles = ["TILED=YES", "BLOCKXSIZE=64", "BLOCKYSIZE=64"]
    path = write_raster(tmp_path / "in.tif", correlated_cube(4, 100, 1280), options=tiles)
    watcher, before = Watcher(), gdal.GetCacheUsed()
    pca(path, tmp_path / "pc.tif", run=Run(watcher))
    assert watcher.most <= 2 * 4 * 64 * 64 * 4
