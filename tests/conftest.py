import logging
import os
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

from profiles import Profile

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Every test that needs QGIS is in one of these, so that all the others run on stacks without it.
collect_ignore = [] if find_spec("qgis") else ["algorithms", "test_installation.py"]


def pytest_runtest_setup(item):
    if os.name == "nt" and "dask" in item.name:
        pytest.skip("dask never finishes setting its clock under Wine")


@pytest.fixture(autouse=True)
def strict_reports():
    """A user's run outlives a figure that fails, but a test must not. Yields the report's log."""

    def fail(record):
        raise record.exc_info[1]

    log = logging.getLogger("raster_pca.ui.report.publish")
    log.setLevel(logging.DEBUG)
    log.addFilter(fail)
    yield log
    log.filters.clear()


@pytest.fixture(scope="session", autouse=os.name == "nt")
def skip_without_driver():
    """The GDAL of scripts/test-windows has few drivers. A test that asks for another is skipped."""
    from osgeo import gdal

    from rasters import needs_drivers

    def check(name, drivers_of):
        def call_or_skip(*given, **options):
            needs_drivers(*drivers_of(*given, **options))
            return call(*given, **options)

        call = getattr(gdal, name)
        setattr(gdal, name, call_or_skip)

    def of_file(path, *_, **__):
        stem, suffix = os.path.splitext(path)
        if suffix not in (".tif", ".vrt") and any(os.path.exists(f"{s}.hdr") for s in (stem, path)):
            return ["ENVI"]
        return {".img": ["HFA"], ".csv": ["CSV"], ".xlsx": ["XLSX"]}.get(suffix, [])

    check("GetDriverByName", lambda name: [name])
    check("Translate", lambda *_, format="GTiff", **__: [format])
    check("VectorTranslate", lambda _, source, **__: of_file(str(source)))
    check("Open", of_file)
    check("OpenEx", of_file)


@pytest.fixture
def small_windows(monkeypatch):
    """Makes the engine cut even a small raster into many blocks."""
    monkeypatch.setattr("raster_pca.raster.engine.windows.TARGET_VALUES", 4096)
    monkeypatch.setattr("raster_pca.raster.engine.windows.MOST_VALUES", 32768)
    monkeypatch.setattr("raster_pca.raster.read.patches.WHOLE_VALUES", 32768)
    monkeypatch.setattr("raster_pca.raster.read.patches._SAMPLE_VALUES", 4096)
    monkeypatch.setattr("raster_pca.raster.read.patches._FEWEST_PIXELS", 1024)


@pytest.fixture
def profile(tmp_path_factory):
    """A clean QGIS profile in which the plugin is enabled, but not yet installed."""
    return Profile(tmp_path_factory.mktemp("profile"))


@pytest.fixture(params=["UseExceptions", "DontUseExceptions"])
def either_error_mode(request):
    from osgeo import gdal  # the core tests run without it

    before = gdal.GetUseExceptions()
    getattr(gdal, request.param)()
    yield
    (gdal.UseExceptions if before else gdal.DontUseExceptions)()
