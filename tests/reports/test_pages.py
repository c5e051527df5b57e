"""Every report draws all its figures without QGIS, and so on the oldest matplotlib too."""

import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from raster_pca import api
from raster_pca.ui.report.page import Picture
from raster_pca.ui.report.pages.alteration.page import alteration_page
from raster_pca.ui.report.pages.change.page import change_page
from raster_pca.ui.report.pages.classify import classification_page
from raster_pca.ui.report.pages.contributions import contributions_page
from raster_pca.ui.report.pages.detection import anomaly_page, detection_page
from raster_pca.ui.report.pages.explain import explain_page
from raster_pca.ui.report.pages.features.ica import ica_page
from raster_pca.ui.report.pages.features.mnf import mnf_page
from raster_pca.ui.report.pages.features.osp import osp_page
from raster_pca.ui.report.pages.features.pursuit import pursuit_page
from raster_pca.ui.report.pages.features.segmented import segmented_page
from raster_pca.ui.report.pages.mosaic import mosaic_page
from raster_pca.ui.report.pages.pca import pca_page
from raster_pca.ui.report.pages.reconstruction import reconstruction_page
from raster_pca.ui.report.pages.series import series_page
from raster_pca.ui.report.pages.stretch import stretch_page
from raster_pca.ui.report.pages.table import table_page
from rasters import TRANSFORM, write_raster
from support import correlated_cube

NAMES = ["$x^$ & y", "<b>", "近红外", "NIR", "SWIR 1", "SWIR 2"]
LANDSAT = [482, 562, 655, 865, 1609, 2201]
CUBE = correlated_cube(6, 40, 50)


class Inputs:
    def __init__(self, folder):
        def raster(name, cube, **described):
            return write_raster(folder / f"{name}.tif", cube, **described)

        self.scene = raster("scene", CUBE, names=NAMES, wavelengths=LANDSAT)
        later = CUBE + np.random.default_rng(1).normal(0, 5, CUBE.shape)
        later[:3, :9, :9] += 900
        self.later = raster("later", later, names=NAMES, wavelengths=LANDSAT)
        self.folder, self.corner = folder, raster("corner", (later[0] - CUBE[0] > 500).astype("u1"))
        self.series = raster("series", CUBE, names=[f"2020-0{n}-01" for n in range(1, 7)])
        self.spectra = raster("cube", correlated_cube(40), wavelengths=np.arange(400, 2400, 50))
        self.table = folder / "table.csv"
        rows = (",".join([f"$a^${n}", *map(str, row)]) for n, row in enumerate(CUBE[:, 0, :9].T))
        self.table.write_text("\n".join([",".join(["name", *NAMES]), *rows]), "utf-8")


def components(page, job, scene, **options):
    result = job(scene, api.Outputs(components=2), **options)
    return page(result.model, result.preview)


def explained(given):
    point = "$p^$", TRANSFORM[0] + 100, TRANSFORM[3] - 100
    return explain_page(api.explain(given.scene, api.pca(given.scene).model, [point], components=2))


PAGES = {
    "pca": lambda given: components(api.model_page, api.pca, given.scene),
    "mnf": lambda given: components(mnf_page, api.mnf, given.spectra),
    "ica": lambda given: components(ica_page, api.ica, given.scene),
    "osp": lambda given: components(osp_page, api.osp, given.scene),
    "pursuit": lambda given: components(pursuit_page, api.pursuit, given.scene),
    "segmented": lambda given: components(segmented_page, api.segmented, given.scene),
    "alteration": lambda given: alteration_page(api.alteration(given.scene)),
    "crosta": lambda given: alteration_page(api.crosta(given.scene)),
    "varimax": lambda given: pca_page(
        api.pca(given.later, api.Outputs(components=3), robust=True, rotation="varimax")
    ),
    "anomaly": lambda given: anomaly_page(api.anomaly(given.later)),
    "detect": lambda given: detection_page(api.detect(given.later, region_mask=given.corner)),
    "mosaic": lambda given: mosaic_page(
        api.mosaic([given.scene, given.later], given.folder / "m.tif")
    ),
    "contributions": lambda given: contributions_page(
        api.contributions(api.pca(given.scene).model)
    ),
    "change": lambda given: change_page(api.change(given.scene, given.later)),
    "classify": lambda given: classification_page(api.classify(given.later, classes=2)),
    "decorrelate": lambda given: stretch_page(api.decorrelate(given.scene)),
    "explain": explained,
    "reconstruct": lambda given: reconstruction_page(api.reconstruct(given.scene, keep="1-2")),
    "table": lambda given: table_page(api.table(given.table), 0),
    "timeseries": lambda given: series_page(api.timeseries(given.series)),
}


@pytest.mark.parametrize("name", PAGES)
def test_every_figure_is_drawn_and_a_dollar_stays_a_dollar(tmp_path, name):
    page = PAGES[name](Inputs(tmp_path))
    api.write_report(page, tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    figures = [base64.b64decode(data) for data in re.findall(r'base64,([^"]+)"', html)]
    items = [item for section in page.sections for item in section.items]
    assert len(figures) == sum(isinstance(item, Picture) for item in items) > 0
    texts = {text for svg in figures for text in ElementTree.fromstring(svg).itertext()}
    assert not any("\\" in text for text in texts)
    assert name != "pca" or any(text.startswith(NAMES[0]) for text in texts)
