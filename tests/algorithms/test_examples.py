import numpy as np
import pytest
from qgis.core import QgsApplication, QgsProcessingModelAlgorithm
from spoiling import noisy, textured_cube

from raster_pca import api
from rasters import read_raster, write_raster
from support import ROOT, assert_images, data


def load_example(load, name, tmp_path, **inputs):
    """The loaded layers by their outputs' names, which QGIS versions prefix differently."""
    algorithm = QgsApplication.processingRegistry().algorithmById(f"pca:example_{name}")
    outputs = {
        output.name(): str(tmp_path / f"{output.description()}.tif")
        for output in algorithm.destinationParameterDefinitions()
        if output.description() != "Report"
    }
    layers = load(f"example_{name}", **inputs, **outputs)
    return {layer.source().rpartition("/")[2][:-4]: layer for layer in layers}


def stacked(pattern, path):
    api.stack(data(pattern)[0], path, mask_clouds=True)
    return path


def test_they_open_in_the_modeler(provider):
    files = sorted((ROOT / "resources/models").glob("*.model3"))
    assert len(files) == 4
    for file in files:
        model = QgsProcessingModelAlgorithm()
        assert model.fromFile(str(file)) and model.canExecute()[0]
        assert provider.algorithm(f"example_{file.stem}").displayName() == model.name()


def test_product_to_alteration_map(load, tmp_path):
    product = "landsat-c2/LE07*/*MTL.txt"
    layers = load_example(load, "alteration", tmp_path, PRODUCT=data(product)[0])
    api.alteration(stacked(product, tmp_path / "s.vrt"), tmp_path / "direct.tif")
    assert_images(read_raster(tmp_path / "Composite.tif"), read_raster(tmp_path / "direct.tif"))
    assert layers["Anomalies"].renderer().type() == "paletted"


def test_segmented_pca_to_classes(load, tmp_path):
    layers = load_example(load, "classes", tmp_path, INPUT=data("salinas-a/*.bsq")[0])
    classes, truth = read_raster(tmp_path / "Map.tif", *data("salinas-a/*gt.tif"))
    purity = sum(
        np.bincount(truth[(classes == n) & (truth > 0)].astype(int), minlength=1).max()
        for n in range(1, 7)
    )
    assert purity / (truth > 0).sum() > 0.7
    assert len(layers["Map"].renderer().classes()) == 6


@pytest.mark.parametrize(("given", "keep"), [({}, ""), ({"COMPONENTS": 3}, "1-3")])
def test_mnf_denoising(load, tmp_path, given, keep):
    path = write_raster(tmp_path / "in.tif", noisy(textured_cube(), "unequal"))
    load_example(load, "denoising", tmp_path, INPUT=path, **given)
    model = api.mnf(path).model if keep else None
    api.reconstruct(path, tmp_path / "direct.tif", keep=keep, model=model)
    assert_images(read_raster(tmp_path / "Denoised.tif"), read_raster(tmp_path / "direct.tif"))


def test_two_products_to_a_change_map(load, tmp_path):
    products = "landsat-c2/LT05*/*MTL.txt", "landsat-c2/LE07*/*MTL.txt"
    before, after = (data(product)[0] for product in products)
    layers = load_example(load, "change", tmp_path, BEFORE=before, AFTER=after)
    stacks = (stacked(product, tmp_path / f"{n}.vrt") for n, product in enumerate(products))
    api.change(*stacks, api.ChangeOutputs(magnitude=tmp_path / "direct.tif"))
    assert_images(read_raster(tmp_path / "Magnitude.tif"), read_raster(tmp_path / "direct.tif"))
    assert layers["Magnitude"].renderer().type() == "singlebandpseudocolor"
