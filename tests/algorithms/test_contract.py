"""What every algorithm owes its users, whatever it computes."""

import base64
import inspect
import os
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsProcessingContext,
    QgsRasterLayer,
)
from qgis.PyQt import sip

from catalogue import IDS, WRITE_RASTERS, first_raster
from raster_pca.core.statistics.pixels import Pixels
from raster_pca.raster.read.probe import Probe
from raster_pca.ui.inspector.subject import Subject
from rasters import read_raster


def test_ids_and_toolbox_search(provider):
    algorithms = [a for a in provider.algorithms() if a.groupId() != "examples"]
    assert sorted(algorithm.name() for algorithm in algorithms) == IDS
    for word, name in (
        ("crosta", "crosta"),
        ("eigenvector", "contributions"),
        ("change", "change"),
    ):
        assert any(word in tag.lower() for tag in provider.algorithm(name).tags())
    assert all("pca" in algorithm.tags() for algorithm in provider.algorithms())


@pytest.mark.parametrize("name", IDS)
def test_help_and_a_short_dialog(provider, name):
    algorithm = provider.algorithm(name)
    assert algorithm.group() and not algorithm.icon().isNull()
    assert len(algorithm.shortHelpString().split("\n\n")) >= 2
    parameters = algorithm.parameterDefinitions()
    assert all(parameter.help() and parameter.description() for parameter in parameters)
    common = [
        p for p in parameters if not p.flags() & p.Flag.FlagAdvanced and not p.isDestination()
    ]
    assert len(common) <= 7


@pytest.mark.parametrize("name", IDS)
def test_every_declared_output_is_made_and_names_no_folder(
    provider, run, name, inputs, destinations, tmp_path
):
    results = run(name, **inputs, **destinations)
    declared = {output.name() for output in provider.algorithm(name).outputDefinitions()}
    assert set(destinations) <= set(results) <= declared
    assert all(results[key] == path and os.path.exists(path) for key, path in destinations.items())
    rasters = [Path(path) for path in destinations.values() if path.endswith((".tif", ".vrt"))]
    assert all(raster.with_suffix(".qml").exists() for raster in rasters)
    # People pass these files on, and folders name them and their clients. A VRT is only paths.
    for file in (tmp_path / "out").rglob("*"):
        if file.is_file() and file.suffix != ".vrt":
            record = gdal.Open(str(file)).GetMetadata("RASTER_PCA") if file in rasters else {}
            content = b"".join([file.read_bytes(), *map(base64.b64decode, record.values())])
            assert tmp_path.name.encode() not in content, file.name


@pytest.mark.parametrize("name", WRITE_RASTERS)
def test_every_raster_can_be_compressed_and_cloud_optimized(run, name, inputs, destinations):
    rasters = {key: path for key, path in destinations.items() if path.endswith(".tif")}
    run(name, **inputs, **rasters, COMPRESS=True, COG=True)
    for path in rasters.values():
        structure = gdal.Open(path).GetMetadata("IMAGE_STRUCTURE")
        assert (structure["LAYOUT"], structure["COMPRESSION"]) == ("COG", "ZSTD")


@pytest.mark.parametrize("name", [name for name in WRITE_RASTERS if name != "mosaic"])
def test_the_inspector_finds_the_bands_behind_every_raster(run, name, inputs, destinations):
    rasters = {key: path for key, path in destinations.items() if path.endswith(".tif")}
    run(name, **inputs, **rasters)
    source = rasters["OUTPUT"] if name == "inverse" else first_raster(inputs)
    pixel = read_raster(source, *inputs.get("AFTER", []))[:, 3, 4]
    for path in rasters.values():
        subject = Subject(QgsRasterLayer(path))
        spectrum = Probe(subject.scene, subject.model).pixel(4, 3).values
        own = Pixels.of(pixel[[band.number - 1 for band in subject.model.bands], None])
        np.testing.assert_allclose(spectrum, subject.model.prepared(own).values()[:, 0])


@pytest.mark.parametrize("name", IDS)
def test_batch_mode(provider, name, inputs, destinations):
    """A row goes through the batch dialog's own widgets, and what comes out of them runs."""
    import processing
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog

    algorithm = provider.algorithm(name).create()
    dialog = BatchAlgorithmDialog(algorithm)
    panel = dialog.mainWidget()
    wanted = {key: path for key, path in destinations.items() if key != "REPORT"}
    for wrapper in filter(None, panel.wrappers[0]):
        if wrapper.parameterDefinition().name() in inputs:
            wrapper.setParameterValue(
                inputs[wrapper.parameterDefinition().name()], QgsProcessingContext()
            )
    for key, path in wanted.items():
        panel.tblParameters.cellWidget(1, panel.parameter_to_column[key]).setValue(path)
    takes_context = "context" in inspect.signature(panel.parametersForRow).parameters
    parameters, valid = panel.parametersForRow(
        0, *[QgsProcessingContext()] * takes_context, warnOnInvalid=name != "merge"
    )
    sip.delete(dialog)  # its widgets follow the project, and crash later tests if left to linger
    # QGIS's widget for a list of plain files takes them from its own file dialog only.
    parameters |= inputs if name == "merge" else {}
    assert valid and all(parameters[key] for key in inputs)
    processing.run(f"pca:{name}", parameters)
    assert all(os.path.exists(path) for path in wanted.values())
