import json
import shlex
import shutil

import numpy as np
import pytest
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelOutput,
    QgsProject,
    QgsRasterLayer,
    QgsRasterRange,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source

from rasters import TRANSFORM, read_raster, write_raster
from support import assert_images, correlated_cube, data, svd_pca


@pytest.mark.parametrize("name", ["unstandardized", "standardized"])
def test_both_entries_write_components_and_a_model(run, log, tmp_path, name):
    files = data("tm5-rstoolbox/*.TIF")
    results = run(
        name, INPUT=files, COMPONENTS=3, OUTPUT=tmp_path / "pc.tif", MODEL=tmp_path / "model.json"
    )
    values, _, scores = svd_pca(read_raster(*files), name == "standardized")
    assert_images(read_raster(results["OUTPUT"]), scores[:3])
    model = json.loads((tmp_path / "model.json").read_text())
    np.testing.assert_allclose(model["eigenvalues"], values)
    assert results["COMPONENT_COUNT"] == 3
    assert results["EXPLAINED_VARIANCE"] == pytest.approx(100 * values[:3].sum() / values.sum())
    assert f"{values[0]:.6g}" in str(log)


def test_advanced_options_reach_the_job(run, tmp_path):
    cube = correlated_cube()
    options = {"NORMALIZE": True, "UNCENTRED": True, "FLIP": "1", "BANDS": "1-3"}
    scene, output = write_raster(tmp_path / "in.tif", cube), tmp_path / "pc.tif"
    run("unstandardized", INPUT=scene, OUTPUT=output, CREATION_OPTIONS="compress=lzw", **options)
    unit = cube[:3] / np.linalg.norm(cube[:3], axis=0)
    assert_images(read_raster(output), np.tensordot(svd_pca(unit)[1] * [[-1], [1], [1]], unit, 1))


def test_nodata_from_layer_properties_and_selected_polygons(run, tmp_path):
    cube = correlated_cube().astype("int16")
    cube[1, :3], cube[2, 5, 5] = -7, -1
    layer = QgsRasterLayer(write_raster(tmp_path / "in.tif", cube, nodata=-1, scale=0.5), "in")
    layer.dataProvider().setUserNoDataValue(2, [QgsRasterRange(-3.5, -3.5)])
    layer.dataProvider().setUseSourceNoDataValue(3, False)
    polygons = QgsVectorLayer("Polygon?crs=EPSG:32611", "areas", "memory")
    x, y = TRANSFORM[0], TRANSFORM[3]
    for left in (0, 600):
        feature = QgsFeature()
        feature.setGeometry(
            QgsGeometry.fromRect(QgsRectangle(x + left, y - 600, x + left + 450, y))
        )
        polygons.dataProvider().addFeature(feature)
    polygons.selectByIds([1])
    QgsProject.instance().addMapLayers([layer, polygons])
    area = QgsProcessingFeatureSourceDefinition(polygons.id(), True)
    run("unstandardized", INPUT=[layer.id()], AREA=area, CLIP=True, OUTPUT=tmp_path / "pc.tif")
    expected = np.where(cube == -7, np.nan, cube / 2)[:, :20, :15]
    assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(expected)[2])


def test_our_errors_are_one_sentence_in_processing(run, tmp_path):
    with pytest.raises(QgsProcessingException, match=r"^Cannot open .*absent\.tif") as error:
        run("standardized", INPUT=tmp_path / "absent.tif", OUTPUT=tmp_path / "pc.tif")
    assert "Traceback" not in str(error.value) and not list(tmp_path.iterdir())


def test_a_result_loads_as_a_stretched_composite(load):
    files = data("etm-nc2000/lsat*.tif")
    (loaded,) = load("standardized", INPUT=files, OUTPUT="TEMPORARY_OUTPUT")
    assert loaded.name() == "lsat7_2000 standardized PCA"
    scores = svd_pca(read_raster(*files), True)[2]
    for layer in (loaded, QgsRasterLayer(loaded.source())):
        renderer = layer.renderer()
        assert renderer.usesBands() == [1, 2, 3]
        stretch = renderer.greenContrastEnhancement()
        limits = stretch.minimumValue(), stretch.maximumValue()
        assert limits == pytest.approx(np.nanpercentile(scores[1], (2, 98)), rel=1e-4)
        assert renderer.block(1, layer.extent(), 20, 20).color(0, 0) >> 24 == 0  # transparent


def test_another_rasters_style_is_not_overwritten(run, tmp_path):
    (tmp_path / "scene.qml").write_text("the user's")
    scene = write_raster(tmp_path / "scene.img", correlated_cube(), driver="HFA")
    run("unstandardized", INPUT=scene, OUTPUT=tmp_path / "scene.tif")
    run("unstandardized", INPUT=scene, OUTPUT=tmp_path / "scene.tif")
    assert (tmp_path / "scene.qml").read_text() == "the user's"


def test_a_model_of_pca_then_inverse(provider, tmp_path):
    import processing

    files = data("tm5-rstoolbox/*.TIF")
    model = QgsProcessingModelAlgorithm("there and back")
    forward, back = map(QgsProcessingModelChildAlgorithm, ("pca:standardized", "pca:inverse"))
    forward.setChildId("forward")
    forward.addParameterSources("INPUT", [Source.fromStaticValue(path) for path in files])
    back.setChildId("back")
    back.addParameterSources("INPUT", [Source.fromChildOutput("forward", "OUTPUT")])
    back.addParameterSources("MODEL", [Source.fromChildOutput("forward", "MODEL")])
    restored = QgsProcessingModelOutput("restored", "restored")
    restored.setChildId("back")
    restored.setChildOutputName("OUTPUT")
    back.setModelOutputs({"restored": restored})
    model.addChildAlgorithm(forward)
    model.addChildAlgorithm(back)
    model.updateDestinationParameters()
    (destination,) = model.destinationParameterDefinitions()
    processing.run(model, {destination.name(): str(tmp_path / "back.tif")})
    assert_images(read_raster(tmp_path / "back.tif"), read_raster(*files), 1e-6)


def test_the_real_qgis_process_and_the_line_that_repeats_it(profile, tmp_path):
    files = [shutil.copy(path, tmp_path) for path in data("etm-nc2000/lsat*.tif")]
    output = tmp_path / "my pcs.tif"
    inputs = shlex.join(f"INPUT={path}" for path in files)
    options = "'BANDS=1-4, 6' VARIANCE=95 'OUTPUT=my pcs.tif' MODEL=model.json"
    profile.link_checkout().shell(
        f"qgis_process run pca:standardized -- {inputs} {options}", tmp_path
    )
    expected = svd_pca(read_raster(*files)[[0, 1, 2, 3, 5]], True)[2][:3]
    assert_images(read_raster(output), expected)
    assert not list(tmp_path.glob("*.aux.xml")), "QGIS scanned the inputs"
    output.unlink()
    profile.shell(json.loads((tmp_path / "model.json").read_text())["history"]["command"], tmp_path)
    assert_images(read_raster(output), expected)


def test_a_layers_password_is_written_nowhere(run, tmp_path):
    corners = "500000 4000000,501000 4000000,501000 3999000,500000 4000000"
    area = QgsVectorLayer("Polygon?crs=EPSG:32611&password='hunter 2'", "area", "memory")
    feature = QgsFeature()
    feature.setGeometry(QgsGeometry.fromWkt(f"POLYGON(({corners}))"))
    area.dataProvider().addFeature(feature)
    assert "hunter" in area.source()
    scene = write_raster(tmp_path / "in.tif", correlated_cube())
    run("standardized", INPUT=scene, AREA=area, MODEL=tmp_path / "m.json")
    assert "password=***" in (tmp_path / "m.json").read_text()
    assert "hunter" not in (tmp_path / "m.json").read_text()


def test_the_line_that_repeats_a_run_owns_up_to_a_layers_nodata(run, tmp_path):
    layer = QgsRasterLayer(write_raster(tmp_path / "in.tif", correlated_cube()))
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(0, 1900)])
    run("standardized", INPUT=[layer], MODEL=tmp_path / "model.json")
    command = json.loads((tmp_path / "model.json").read_text())["history"]["command"]
    assert shlex.split(command)[-1].endswith("INPUT: nodata or a CRS from the layer's properties")
