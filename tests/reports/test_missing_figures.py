"""A report never costs the result."""

from html import unescape

import pytest

from raster_pca import api
from raster_pca.ui.report.page import Page, Picture, Section
from raster_pca.ui.report.publish import page_or_apology
from rasters import read_raster, write_raster
from support import assert_images, correlated_cube, svd_pca


def fail(*_):
    raise TypeError("no <such> argument")


@pytest.fixture
def report_of(tmp_path, strict_reports):
    """Reports on a page within a run that also writes a raster, which must survive."""
    strict_reports.filters.clear()
    cube = correlated_cube()

    def report(compose):
        with api.Run() as run:
            api.pca(write_raster(tmp_path / "in.tif", cube), tmp_path / "pc.tif", run=run)
            page = page_or_apology(compose, run)
            api.write_report(page, tmp_path / "report.html", tmp_path / "figures", run)
        assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(cube)[2])
        return (tmp_path / "report.html").read_text("utf-8")

    return report


def test_a_figure_that_fails_is_named_and_the_others_are_drawn(report_of, tmp_path, caplog):
    pictures = [Picture("bad", "Weights.", fail), Picture("good", "", lambda f: f.subplots())]
    html = report_of(lambda: Page("", "", [Section("", pictures)]))
    said = 'The figure "bad" is missing: making it failed with TypeError (no <such> argument).'
    assert said in unescape(html) and "<such>" not in html and said in caplog.messages
    assert html.count("<img") == 1
    assert {path.name for path in (tmp_path / "figures").iterdir()} == {"good.png", "good.svg"}


def test_without_matplotlib_the_report_says_so(report_of, monkeypatch):
    monkeypatch.setattr("raster_pca.ui.report.publish.find_spec", lambda _: None)
    html = report_of(lambda: Page("", "", [Section("", [Picture("scree", "", fail)])]))
    assert 'The figure "scree" is missing: this QGIS has no matplotlib.' in html


def test_a_page_that_cannot_be_composed_says_why(report_of):
    assert "The report is empty: making it failed with TypeError" in report_of(fail)
