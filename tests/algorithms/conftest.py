import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsApplication, QgsProcessingFeedback, QgsProject
from scenes import WAVELENGTHS, desert, write_landsat_product

from raster_pca import api, classFactory
from rasters import TRANSFORM, write_raster

EXTENSIONS = {"rasterDestination": ".tif", "sink": ".gpkg", "folderDestination": ""}


class Log(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.lines = []

    def pushInfo(self, text):
        self.lines.append(text)

    pushWarning = pushConsoleInfo = pushInfo

    def __str__(self):
        return "\n".join(self.lines)


@pytest.fixture(scope="session")
def provider(qgis_app, qgis_processing):
    plugin = classFactory(None)
    plugin.initProcessing()
    yield QgsApplication.processingRegistry().providerById("pca")
    plugin.unload()


@pytest.fixture
def log():
    return Log()


@pytest.fixture
def run(provider, log):
    """run("apply", INPUT=...) calls processing.run; paths may be Path objects."""
    import processing

    def plain(value):
        if isinstance(value, list):
            return [plain(item) for item in value]
        return str(value) if hasattr(value, "__fspath__") else value

    def call(name, **parameters):
        parameters = {key: plain(value) for key, value in parameters.items()}
        return processing.run(f"pca:{name}", parameters, feedback=log)

    yield call
    QgsProject.instance().clear()


@pytest.fixture
def load(provider, monkeypatch):
    """Like `run`, but as from the dialog: returns the layers that were added to the project."""
    import processing

    monkeypatch.setattr("processing.gui.Postprocessing.iface", None, raising=False)

    def call(name, **parameters):
        processing.runAndLoadResults(f"pca:{name}", parameters)
        return list(QgsProject.instance().mapLayers().values())

    yield call
    QgsProject.instance().clear()


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    cube = desert()
    wavelengths = WAVELENGTHS
    write_raster(folder / "scene.tif", cube, wavelengths=wavelengths)
    write_raster(
        folder / "later.tif", np.where(np.arange(60) < 9, cube[::-1], cube), wavelengths=wavelengths
    )
    write_raster(folder / "series.tif", cube, names=[f"2020-0{month}-01" for month in range(1, 7)])
    api.pca(folder / "scene.tif", api.Outputs(folder / "scores.tif", folder / "model.json"))
    np.savetxt(folder / "table.csv", cube[:, 0].T, "%.4f", ",", header="a,b,c,d,e,f", comments="")
    spectra = np.column_stack([wavelengths, cube[:, 5, 5], cube[:, 40, 50]])
    np.savetxt(folder / "spectra.csv", spectra, "%.4f", ",", header="nm,a,b", comments="")
    point = {"type": "Point", "coordinates": [TRANSFORM[0] + 100, TRANSFORM[3] - 1400]}
    crs = {"type": "name", "properties": {"name": "EPSG:32611"}}
    (folder / "points.geojson").write_text(json.dumps({**point, "crs": crs}))
    write_landsat_product(folder / "product", cube)
    return folder


@pytest.fixture
def inputs(name, originals, tmp_path):
    """The required parameters of the algorithm `name`, on copies that a test may damage."""
    folder = Path(shutil.copytree(originals, tmp_path / "in"))
    scene, model = [str(folder / "scene.tif")], str(folder / "model.json")
    return {
        "apply": {"INPUT": scene, "MODEL": model},
        "change": {"BEFORE": scene, "AFTER": [str(folder / "later.tif")]},
        "contributions": {"MODEL": model},
        "detect": {"INPUT": scene, "SPECTRA": str(folder / "spectra.csv")},
        "explain": {"INPUT": scene, "MODEL": model, "POINTS": str(folder / "points.geojson")},
        "inverse": {"INPUT": [str(folder / "scores.tif")], "MODEL": model},
        "merge": {"MODELS": [model, model]},
        "mosaic": {"INPUT": [*scene, str(folder / "later.tif")]},
        "stack": {"PRODUCT": str(folder / "product")},
        "table": {"INPUT": str(folder / "table.csv")},
        "timeseries": {"INPUT": [str(folder / "series.tif")]},
    }.get(name, {"INPUT": scene})


@pytest.fixture
def destinations(name, provider, tmp_path):
    """Every output but FIGURES, which only repeats the report's work."""
    (tmp_path / "out").mkdir()
    return {
        output.name(): str(tmp_path / "out" / f"{output.name()}{extension(name, output)}")
        for output in provider.algorithm(name).destinationParameterDefinitions()
        if output.name() != "FIGURES"
    }


@pytest.fixture
def earlier(destinations, tmp_path):
    """Destinations that already hold files, which must be all that is there afterwards."""
    files = {key: Path(path) for key, path in destinations.items() if Path(path).suffix}
    for file in files.values():
        file.write_text("earlier")
    yield destinations
    assert [file.read_bytes() for file in (tmp_path / "out").iterdir()] == [b"earlier"] * len(files)


def extension(name, output):
    default = f".{output.defaultFileExtension()}"
    return default if name == "stack" else EXTENSIONS.get(output.type(), default)


@pytest.fixture
def desktop(provider, monkeypatch):
    from desktop import Desktop

    errors = []  # PyQt would end the process at an error in a slot
    monkeypatch.setattr("sys.excepthook", lambda _, error, __: errors.append(error))
    desktop = Desktop()
    yield desktop
    desktop.close()
    if errors:
        raise errors[0]
