from pathlib import Path

import pytest
from qgis.core import QgsProcessingException, QgsRasterLayer

from raster_pca import api
from support import data

NEON, LANDSAT = "products/neon/ex.h5", "landsat-c2/LC08_L2*"


def colours(layer):
    picture = layer.renderer().block(1, layer.extent(), 20, 20)
    return len({picture.color(row, column) for row in range(20) for column in range(20)})


@pytest.mark.parametrize(("product", "suffix"), [(NEON, ".tif"), (LANDSAT, ".vrt")])
def test_a_temporary_output_takes_the_format_that_suits(load, run, tmp_path, product, suffix):
    (layer,) = load("stack", PRODUCT=data(product)[0], OUTPUT="TEMPORARY_OUTPUT")
    assert layer.source().endswith(suffix) and colours(layer) > 50
    made = run("stack", PRODUCT=data(product)[0], OUTPUT=str(tmp_path / "stack"))["OUTPUT"]
    assert Path(made) == tmp_path / f"stack{suffix}" and Path(made).is_file()


def test_a_vrt_that_was_asked_for_is_never_swapped(run, tmp_path):
    with pytest.raises(QgsProcessingException, match=r"OUTPUT in \.tif"):
        run("stack", PRODUCT=data(NEON)[0], OUTPUT=str(tmp_path / "stack.vrt"))


@pytest.mark.parametrize("name", ["stack.vrt", "stack.tif"])
def test_a_stack_from_a_script_draws(provider, tmp_path, name):
    api.stack(data(LANDSAT)[0], tmp_path / name)
    assert colours(QgsRasterLayer(str(tmp_path / name))) > 50


@pytest.mark.parametrize("product", [NEON, "products/emit/*.nc", "products/s2-l2a/S2A*/*.json"])
def test_a_product_given_to_another_algorithm_points_to_the_stack(product):
    with pytest.raises(api.PcaError, match="pca:stack"):
        api.pca(data(product)[0])
