import re

import pytest
from qgis.core import QgsProcessingException

from rasters import write_raster
from support import correlated_cube


def test_scenes_that_share_a_model_share_a_stretch(run, tmp_path):
    first = write_raster(tmp_path / "a.tif", correlated_cube())
    second = write_raster(tmp_path / "b.tif", correlated_cube(rows=12) + 30)
    model = str(tmp_path / "model.json")
    run("unstandardized", INPUT=[first], MODEL=model, OUTPUT=str(tmp_path / "fit.tif"))
    run("apply", INPUT=[second], MODEL=model, OUTPUT=str(tmp_path / "applied.tif"))
    fitted, applied = (
        re.findall(r"<m..Value>(.*?)<", (tmp_path / f"{name}.qml").read_text(encoding="utf-8"))
        for name in ("fit", "applied")
    )
    assert len(fitted) == 6 and fitted == applied


def test_a_mask_that_would_be_ignored_is_refused(run, tmp_path):
    scene, model = write_raster(tmp_path / "a.tif", correlated_cube()), tmp_path / "model.json"
    run("unstandardized", INPUT=[scene], MODEL=model)
    given = {"INPUT": [scene], "MODEL": model, "MASK": scene, "OUTPUT": tmp_path / "b.tif"}
    with pytest.raises(QgsProcessingException, match="set CLIP"):
        run("apply", **given)
    assert run("apply", CLIP=True, **given)["COMPONENT_COUNT"] == 4
