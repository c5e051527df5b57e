"""Against USGS Tetracorder's maps of Cuprite, which are an algorithm's and not field truth."""

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from raster_pca.api import Anomalies, crosta, stack
from rasters import read_raster
from support import data


@pytest.mark.parametrize(
    ("target", "truth_map", "kinds", "depth", "auc", "precision"),
    [
        ("hydroxyl", "2um", (1, 2, 3, 5), 62, 0.945, 0.85),
        ("iron oxide", "1um", (1, 2, 3, 4, 5), 25, 0.86, 0.45),
    ],
)
def test_the_district(tmp_path, target, truth_map, kinds, depth, auc, precision):
    maps = read_raster(*data(f"cuprite95-west/tetracorder_{truth_map}.tif"))
    truth = np.isin(maps[1], kinds) & (maps[2] >= depth)
    wanted, guided = Anomalies(tmp_path / "classes.tif"), tmp_path / "guided.tif"
    crosta(data("cuprite95-west/*_tm.tif"), target=target, guided=guided, anomalies=wanted)
    score, classes = read_raster(guided, wanted.raster)
    wins = mannwhitneyu(score[truth], score[~truth], alternative="greater")[0]
    assert wins / truth.sum() / (~truth).sum() >= auc
    assert truth[classes > 0].mean() >= precision and (classes > 0)[truth].mean() >= 0.2


@pytest.mark.parametrize("pattern", ["*.bil", "*_aster.tif"])
def test_single_minerals_on_one_hill(tmp_path, pattern):
    kind = read_raster(*data("cuprite/tetracorder_2um.tif"))[1]
    wanted, marked = Anomalies(tmp_path / "classes.tif"), {}
    for target in ("alunite", "kaolinite", "illite", "calcite"):
        crosta(data(f"cuprite/{pattern}"), target=target, anomalies=wanted)
        marked[target] = kind[read_raster(wanted.raster)[0] > 0]
    assert min(marked["alunite"].size, marked["kaolinite"].size) >= 50
    assert np.mean(marked["alunite"] == 1) >= 0.8 and np.mean(marked["kaolinite"] == 2) >= 0.75
    assert marked["illite"].size + marked["calcite"].size < kind.size / 100


def test_a_salt_lake_is_no_lead(tmp_path):
    """Its crust falls as steeply from 1600 to 2200 nm as alunite does."""
    stacked = stack(*data("landsat-c2/LC09*"), tmp_path / "scene.vrt", mask_clouds=True)
    assert not crosta(stacked.path, anomalies=Anomalies(patches=5)).leads
