import csv

import numpy as np
import pytest

from raster_pca import api
from support import svd_pca

VALUES = np.random.default_rng(0).lognormal(3, 0.5, (40, 3)).round(3)


def write_table(path, names, rows):
    path.write_text("\n".join(",".join(map(str, row)) for row in [names, *rows]))
    return path


@pytest.fixture
def model(tmp_path):
    first = write_table(tmp_path / "first.csv", ["Cu", "Zn", "Pb"], VALUES)
    api.table(first, api.Outputs(model=tmp_path / "model.json"), standardize=True)
    return tmp_path / "model.json"


def test_scores_go_to_a_path_as_in_every_job(tmp_path):
    rows = [["=a", *row] for row in VALUES] + [["b", 1, "", 3]]
    api.table(
        write_table(tmp_path / "in.csv", ["rock", "Cu", "Zn", "Pb"], rows), tmp_path / "o.csv"
    )
    with (tmp_path / "o.csv").open() as file:
        header, *written, last = csv.reader(file)
    assert header[4:] == ["PC1", "PC2", "PC3"] and written[0][0] == "'=a" and last[4:] == [""] * 3
    np.testing.assert_allclose(np.array(written)[:, 4:].astype(float).T, svd_pca(VALUES.T)[2])


@pytest.mark.parametrize("count", [1, 7])
def test_a_saved_model_scores_another_table_and_is_left_alone(model, tmp_path, count):
    before = model.read_bytes()
    rows = [[5, *row[::-1]] for row in VALUES[:count]]
    scored = api.table(write_table(tmp_path / "b.csv", ["Ni", "PB", "Zn", "Cu"], rows), model=model)
    np.testing.assert_allclose(scored.scores, svd_pca(VALUES.T, True)[2][:, :count])
    assert model.read_bytes() == before


def test_another_table_must_have_the_fields_in_the_same_unit(model, tmp_path):
    with pytest.raises(api.PcaError, match='no field "Pb"'):
        api.table(write_table(tmp_path / "b.csv", ["Cu", "Zn", "Ni"], VALUES), model=model)
    other_unit = write_table(tmp_path / "c.csv", ["Cu", "Zn", "Pb"], VALUES * 1000)
    with pytest.raises(api.PcaError, match="unit"):
        api.table(other_unit, model=model)
    assert api.table(other_unit, model=model, allow_unlike=True).scores.shape == (3, 40)


def test_contributions_are_a_job(model, tmp_path):
    found = api.contributions(model, tmp_path / "shares.csv", reference=model)
    np.testing.assert_allclose(found.percent, 100 * svd_pca(VALUES.T, True)[1] ** 2)
    assert [pair.verdict for pair in found.comparison.pairs] == ["matches"] * 3
    assert len((tmp_path / "shares.csv").read_text().splitlines()) == 10
