import contextlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raster_pca.core.arrays import fit
from raster_pca.core.bands.band import Band
from raster_pca.core.errors import PcaError
from raster_pca.core.model.comparison import compare, with_signs_of
from raster_pca.core.tables.eigen_table import (
    COLUMNS,
    FROM_LABELS,
    ROWS,
    EigenTable,
    parse_eigen_table,
)
from support import correlated_cube, data, published

VECTORS = [[0.6, 0.64, 0.48], [0.8, -0.48, -0.36], [0.0, -0.6, 0.8]]
TABLES = ["aster_limestone_4689", "meiduk_etm_6band", "grass_m_eigensystem"]


def written(rows, separator=",", mark="."):
    cells = (
        [str(c).replace(".", mark) if isinstance(c, float) else c for c in row] for row in rows
    )
    return "\n".join(separator.join(row) for row in cells)


@pytest.mark.parametrize("in_rows", [True, False])
@pytest.mark.parametrize("marks", [",.", ";,", "\t.", "\t,", " ."])
def test_every_separator_and_decimal_mark(in_rows, marks):
    vectors = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6)))[0].round(5)
    check_reading(vectors, [f"Band {number}" for number in (1, 2, 3, 4, 5, 7)], in_rows, marks)


@pytest.mark.parametrize("table_id", [*TABLES, "grass_i_pca_nc_landsat7"])
@pytest.mark.parametrize("in_rows", [True, False])
def test_published_tables_in_both_orientations(table_id, in_rows):
    table = published(table_id)
    vectors = np.array(table["eigenvectors"])
    vectors = vectors if table["orientation"].startswith("rows = PCs") else vectors.T
    names = [f"Band {band.split()[0]}" for band in table["bands"]]
    check_reading(vectors, names, in_rows, ";,")


def check_reading(vectors, names, in_rows, marks):
    grid = [["", *names], *([f"PC{n}", *row] for n, row in enumerate(vectors.tolist(), 1))]
    grid = grid if in_rows else list(zip(*grid))
    if len(vectors) == len(names):  # what the user states wins over labels
        stated = parse_eigen_table(written(grid, *marks), "t", COLUMNS if in_rows else ROWS)
        np.testing.assert_array_equal(stated.eigenvectors, vectors.T)
        assert "labels say otherwise" in stated.orientation
    found = parse_eigen_table(written(grid, *marks), "t")
    np.testing.assert_array_equal(found.eigenvectors, vectors)
    assert [band.name for band in found.bands] == names
    bare = written([row[1:] for row in grid[1:]], *marks)
    found = parse_eigen_table(bare, "t", ROWS if in_rows else COLUMNS)
    np.testing.assert_array_equal(found.eigenvectors, vectors)
    assert "ORIENTATION" in found.orientation


LAYOUTS = {
    "envi": """Filename: scene.sta
Basic Stats\tMin\tMax\tMean\tStdDev
Band 1\t0\t255\t61.2\t3.7
Band 2\t0\t255\t24.3\t3.0
Band 3\t0\t255\t17.3\t4.1

Covariance\tBand 1\tBand 2\tBand 3
Band 1\t14.4\t10.0\t14.0
Band 2\t10.0\t9.0\t11.4
Band 3\t14.0\t11.4\t17.6

Eigenvectors\tBand 1\tBand 2\tBand 3
Eig. 1\t0.6\t0.64\t0.48
Eig. 2\t0.8\t-0.48\t-0.36
Eig. 3\t0.0\t-0.6\t0.8

Num\tEigenvalue
1\t9.0
2\t4.0
3\t1.0""",
    "envi classic": """Eigenvector   Band 1   Band 2   Band 3
     Band 1   0.6   0.64   0.48
     Band 2   0.8  -0.48  -0.36
     Band 3   0.0  -0.6    0.8""",
    "arcgis": """#   COVARIANCE MATRIX
#   Layer   1   2   3
    1   14.4   10.0   14.0
    2   10.0    9.0   11.4
    3   14.0   11.4   17.6
#   EIGENVALUES AND EIGENVECTORS
# Number of Input Layers     Number of Principal Component Layers
    3   3
# PC Layer   1   2   3
# ----------
# Eigenvalues
    9.0   4.0   1.0
# Eigenvectors
# Input Layer
    1   0.6    0.8    0.0
    2   0.64  -0.48  -0.6
    3   0.48  -0.36   0.8
# ==========""",
    "grass": """Eigen values, (vectors), and [percent importance]:
PC1   9.00 ( 0.6000, 0.6400, 0.4800) [64.29%]
PC2   4.00 ( 0.8000,-0.4800,-0.3600) [28.57%]
PC3   1.00 ( 0.0000,-0.6000, 0.8000) [ 7.14%]""",
    "m.eigensystem": "\n".join(
        f"E {value} 0.0 50\n" + "\n".join(f"{kind} {w} 0.0" for kind in "VNW" for w in vector)
        for value, vector in zip([9, 4, 1], VECTORS)
    ),
    "matlab": """coeff =

  Columns 1 through 2

    0.6000    0.8000
    0.6400   -0.4800
    0.4800   -0.3600

  Column 3

         0
   -0.6000
    0.8000""",
    "spreadsheet": """"Table 2. Results, 2019";;;;
;;;;
;Band;PC1;PC2;PC3
;Blue;0,6;0,8;0
;;;;
;Near infrared;0,64;−0,48;−0,6
;SWIR;0,48;−0,36;0,8
;Eigenvalue;9;4;1
;% of variance;64,3;28,6;7,1
Source: our data;;;;""",
    "numbers as labels": "Band,1,2,3\n4,0.6,0.8,0\n6,0.64,-0.48,-0.6\n8,0.48,-0.36,0.8",
    "sorted rows with totals": """Component,450,650,850,Eigenvalue,Variance (%)
PC3,0,-0.6,0.8,1,7.1
PC1,0.6,0.64,0.48,9,64.3
PC2,0.8,-0.48,-0.36,4,28.6""",
    "a row of units": """Component,blue,red,nir,Eigenvalue
,-,-,-,DN^2
PC1,0.6,0.64,0.48,9
PC2,0.8,-0.48,-0.36,4
PC3,0,-0.6,0.8,1""",
    "eigenvalues without a title": "9 .6 .64 .48\n4 .8 -.48 -.36\n1 0 -.6 .8",
    "eigenvalues in a bare last row": ".6,.8,0\n.64,-.48,-.6\n.48,-.36,.8\n9,4,1",
    "words in labels": "PC1 PC2 PC3\nblue .6 .8 0\nnear infrared .64 -.48 -.6\nSWIR .48 -.36 .8",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_of_other_programs(layout):
    found = parse_eigen_table(LAYOUTS[layout], "t", COLUMNS if layout == "matlab" else FROM_LABELS)
    np.testing.assert_array_equal(found.eigenvectors, VECTORS)
    if layout not in ("envi classic", "matlab", "numbers as labels", "words in labels"):
        np.testing.assert_array_equal(found.eigenvalues, [9, 4, 1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (written(VECTORS), "set ORIENTATION"),
        (",B1,B2,B3\nPC1,.6,.64,.48\nPC2,.8,,-.36\nPC3,0,-.6,.8", 'Line 3 of t has ""'),
        (",B1,B2,B3\nPC1,.6,.64,.48\nPC2,.8,-.48,-.36\nPC3,0,-.6,O.8", 'Line 4 of t has "O.8"'),
        (",B1,B2,B3\nPC1,.6,.64,.48\nPC2,.8,-.48,-.36\nPC3,0", "Line 4 of t"),
        (",B1,B2,B3\nPC1,.6,.64,.48\nPC2,.8,-.48,-.36,.1\nPC3,0,-.6,.8", "Line 3 of t"),
        ("B1,B2,B3\n" + written(VECTORS), "set ORIENTATION"),
        ("4,1,2\n1,3,1\n2,1,5", "covariance"),
        (" Comp.1 Comp.2 Comp.3\nB1 .8 .6\nB2 .6 .8\nB3 .6 .8", "cutoff=0"),
        ("hello\nworld", "neither a Raster PCA model nor a table"),
    ],
)
def test_an_ambiguous_or_broken_table_names_the_cause(text, message):
    with pytest.raises(PcaError, match=message):
        parse_eigen_table(text, "t")


@given(
    st.sampled_from(sorted(LAYOUTS)), st.integers(0, 400), st.integers(0, 40), st.text(max_size=6)
)
def test_any_damage_gives_a_table_or_our_own_error(layout, start, length, insert):
    text = LAYOUTS[layout]
    start %= len(text)
    with contextlib.suppress(PcaError):
        found = parse_eigen_table(text[:start] + insert + text[start + length :], "t", ROWS)
        assert found.eigenvectors.shape == (len(found.numbers), len(found.bands))


def test_comparison_finds_inverted_swapped_and_turned_components():
    ours = parse_eigen_table(written(np.eye(4).tolist()), "ours", ROWS)
    turn = np.radians(10)
    rows = [[-5, 0, 0, 0], [0, 0, 1, 0], [0, -np.cos(turn), 0, np.sin(turn)], [0, 0, 0, 1]]
    pairs = compare(ours, parse_eigen_table(written(np.array(rows).tolist()), "t", ROWS)).pairs
    assert [p.verdict for p in pairs] == ["inverted", "swapped and inverted", "swapped", "matches"]
    assert [p.degrees for p in pairs] == pytest.approx([0, 10, 0, 0])


def test_signs_follow_a_reference_whose_bands_are_in_another_order():
    bands = [Band(f"B{number}", index + 1) for index, number in enumerate([1, 4, 5, 7])]
    model = fit(correlated_cube(), bands=bands)
    wanted = model.eigenvectors * [[-1], [1], [-1], [-1]]
    rows = [[f"PC{n}", *row[::-1]] for n, row in enumerate(np.round(wanted, 3).tolist(), 1)]
    reference = parse_eigen_table(written([["", "TM7", "TM5", "TM4", "TM1"], *rows]), "t")
    np.testing.assert_array_equal(with_signs_of(reference, model).eigenvectors, wanted)
    with pytest.raises(PcaError, match="use the same bands"):
        compare(EigenTable.of(fit(correlated_cube(3)), "ours"), reference)


# numpy's first two eigenvectors of the scene that every one of these programs was given.
PEERS = [[0.045, 0.054, 0.062, 0.755, 0.624, 0.178], [0.222, 0.156, 0.275, 0.617, 0.592, 0.347]]


def peer_table(name, orientation=FROM_LABELS):
    return parse_eigen_table(Path(data(f"peer-tables/{name}")[0]).read_text(), name, orientation)


@pytest.mark.parametrize(
    ("name", "orientation"),
    [
        *(
            (name, FROM_LABELS)
            for name in (
                "grass_all.txt",
                "otb_3.csv",
                "otb_pca.csv",
                "r_prcomp.txt",
                "r_write.csv",
                "scp_pca.csv",
            )
        ),
        ("otb_nowhite.csv", ROWS),
        ("saga_eigen.csv", COLUMNS),
        ("saga_eigen.txt", COLUMNS),
    ],
)
def test_files_that_other_programs_wrote(name, orientation):
    table = peer_table(name, orientation)
    np.testing.assert_allclose(np.abs(table.unit_vectors[:2]), PEERS, atol=1e-3)
    if name.startswith(("saga", "r_")):
        assert table.bands[-1].name.endswith("B7")
    if name.startswith(("scp", "grass")):
        assert table.eigenvalues[:2] == pytest.approx([1196.18, 142.39], abs=0.01)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("saga_eigen.csv", "ORIENTATION"),
        ("otb_nowhite.csv", "ORIENTATION"),
        ("r_loadings.txt", "cutoff"),
        ("grass_covar.txt", "covariance"),
    ],
)
def test_their_files_that_cannot_be_known(name, cause):
    with pytest.raises(PcaError, match=cause):
        peer_table(name)
