"""How well pca:change finds labelled and simulated change, and how little it invents.

Usage: change_accuracy.py DATA [real] [subsets] [harder] [guided] [simulated]
DATA is the folder of test rasters. Without names, all tables are printed.
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from osgeo import gdal, gdal_array, ogr
from scipy import linalg, ndimage, stats
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from raster_pca.api import Area, ChangeOutputs, change
from raster_pca.core.methods.change.components import METHODS

UNLABELLED = 255
SCENES = {
    "Landsat 5": "tm5-rstoolbox/*_B[1-57].TIF",
    "Landsat 8": "oli-sistan/Sistan_Landsat8.tif",
    "Sentinel-2": "s2-rstoolbox/sen2.tif",
    "AVIRIS": "jasper-ridge/jasper.bsq",
}


class Case(NamedTuple):
    name: str
    before: np.ndarray  # (bands, rows, columns)
    after: np.ndarray
    truth: np.ndarray  # 1 for change, 0 for none, or UNLABELLED

    def varied(self, name: str, after: np.ndarray, hidden: Any = False, before: Any = None) -> Case:
        """Pixels that are `hidden` are not scored."""
        before = self.before if before is None else before
        return Case(f"{self.name}, {name}", before, after, np.where(hidden, UNLABELLED, self.truth))


def read(folder: Path, pattern: str) -> np.ndarray:
    cubes = [gdal_array.LoadFile(str(path)) for path in sorted(folder.glob(pattern))]
    return np.vstack([cube.reshape(-1, *cube.shape[-2:]) for cube in cubes]).astype(float)


def blobs(shape: tuple[int, ...], share: float, size: float) -> np.ndarray:
    field = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=shape), size)
    return field > np.quantile(field, 1 - share)


def labelled_pairs(folder: Path) -> list[Case]:
    names = ("2000TM", "2003TM", "change.bmp", "unchanged.bmp")
    before, after, changed, unchanged = (read(folder, f"cd-taizhou/{name}") for name in names)
    truth = np.select([changed[0] > 0, unchanged[0] > 0], [1, 0], UNLABELLED)
    nanjing = [read(folder, f"cd-nanjing-north/{name}*.tif") for name in ("2000", "2002", "truth")]
    return [Case("Taizhou", before, after, truth), Case("Nanjing", *nanjing[:2], nanjing[2][0])]


def mapped(case: Case, **options: Any) -> tuple[np.ndarray, np.ndarray]:
    """The magnitude, and where change is found."""
    with tempfile.TemporaryDirectory() as work:
        paths = [f"{work}/{name}.tif" for name in ("before", "after", "size", "mask")]
        for cube, path in zip((case.before, case.after), paths):
            gdal_array.SaveArray(cube, path)
        change(*paths[:2], ChangeOutputs(magnitude=paths[2], change=paths[3]), **options)
        return np.nan_to_num(gdal_array.LoadFile(paths[2])), gdal_array.LoadFile(paths[3]) == 1


def kappa(case: Case, found: np.ndarray) -> float:
    labelled = case.truth != UNLABELLED
    return cohen_kappa_score(case.truth[labelled] == 1, found[labelled])


def score(case: Case, **options: Any) -> str:
    magnitude, found = mapped(case, **options)
    if not case.truth.any():
        return f"{100 * found.mean():.2f} % flagged"
    labelled = case.truth != UNLABELLED
    return (
        f"{roc_auc_score(case.truth[labelled], magnitude[labelled]):.3f} / {kappa(case, found):.3f}"
    )


def plain_ir_mad(case: Case) -> np.ndarray:
    """Nielsen's method as published, with Otsu's threshold. It shares no code with the plugin."""
    half = len(case.before)
    values = np.vstack([case.before, case.after]).reshape(2 * half, -1)
    weights, rho, previous = np.ones(values.shape[1]), np.zeros(half), np.ones(half)
    while np.abs(rho - previous).max() >= 0.001:
        (aa, ab), (_, bb) = (
            np.hsplit(its, 2) for its in np.split(np.cov(values, aweights=weights), 2)
        )
        squares, first = linalg.eigh(ab @ np.linalg.solve(bb, ab.T), aa)
        previous, rho = rho, np.sqrt(squares)
        second = np.linalg.solve(bb, ab.T @ first) / rho
        centred = values - np.average(values, 1, weights)[:, None]
        chi_square = 1 / (2 - 2 * rho) @ (np.vstack([first, -second]).T @ centred) ** 2
        weights = stats.chi2.sf(chi_square, half)
    counts, edges = np.histogram(np.sqrt(chi_square), 256)
    size, total = np.cumsum(counts) / counts.sum(), np.cumsum(counts * edges[1:]) / counts.sum()
    between = (total[-1] * size - total)[:-1] ** 2 / (size * (1 - size))[:-1]
    return (np.sqrt(chi_square) > edges[between.argmax() + 1]).reshape(case.truth.shape)


def real(folder: Path) -> Iterator[list[str]]:
    """Each half is cut out and fitted alone."""
    yield ["AUC / kappa", *METHODS, "Plain IR-MAD with Otsu, kappa"]
    for pair in labelled_pairs(folder):
        rows, columns = (side // 2 for side in pair.truth.shape)
        for name, part in {
            "": np.s_[..., :],
            ", west half": np.s_[..., :columns],
            ", east half": np.s_[..., columns:],
            ", north half": np.s_[..., :rows, :],
            ", south half": np.s_[..., rows:, :],
        }.items():
            case = Case(pair.name + name, *(image[part] for image in pair[1:]))
            scores = (score(case, method=method) for method in METHODS)
            yield [case.name, *scores, f"{kappa(case, plain_ir_mad(case)):.3f}"]


def subsets(folder: Path) -> Iterator[list[str]]:
    pairs = labelled_pairs(folder)
    yield ["Kappa; that of plain IR-MAD with Otsu", *(pair.name for pair in pairs)]
    for bands in ((3, 4), (1, 2, 3), (2, 3, 4), (1, 2, 3, 4), (3, 4, 5, 6)):
        taken = np.subtract(bands, 1)
        cases = (pair.varied("", pair.after[taken], before=pair.before[taken]) for pair in pairs)
        cells = (
            f"{kappa(it, mapped(it)[1]):.3f}; {kappa(it, plain_ir_mad(it)):.3f}" for it in cases
        )
        yield [f"Bands {', '.join('123457'[index] for index in taken)}", *cells]


def made_harder(pair: Case) -> Iterator[Case]:
    _, before, after, truth = pair
    noise = np.random.default_rng(0).normal(0, 4, (2, *before.shape))
    for by in ((0, 1), (0, 2.5), (-3.3, 1.6)):
        moved = ndimage.shift(after, (0, *by), mode="nearest")
        yield pair.varied(f"shifted by {by[0]:g} rows and {by[1]:g} columns", moved)
    yield pair.varied("noise of 4 counts", after + noise[1], before=before + noise[0])
    cloud = ndimage.gaussian_filter(1.0 * blobs(truth.shape, 0.05, 10), 2)
    yield pair.varied("5 % cloud", after + cloud * (250 - after), cloud > 0.01)
    pan, salt = blobs(truth.shape, 0.03, 12), 600 + 20 * noise[0, 0]
    both = np.where(pan, 1.02 * salt + noise[1], before), np.where(pan, salt, after)
    yield pair.varied("3 % salt pan on both dates", both[1], pan, both[0])
    water = [date[:, before[3] < np.quantile(before[3], 0.01)].mean(axis=1) for date in pair[1:3]]
    water = np.round(np.array(water)[..., None, None] + noise / 6)
    lake = blobs(truth.shape, 0.15, 10)
    both = np.where(lake, water, [before, after])
    yield pair.varied("15 % calm lake on both dates", both[1], lake, both[0])
    flood = blobs(truth.shape, 0.25, 10)
    yield pair.varied("a quarter flooded", np.where(flood, water[1], after), flood)


def harder(folder: Path) -> Iterator[list[str]]:
    """Added cloud, salt and water are not scored: the cells show their effect on other ground."""
    pairs = labelled_pairs(folder)
    yield ["Kappa; that of the plain pair on the same labels", *(pair.name for pair in pairs)]
    plain = [mapped(pair)[1] for pair in pairs]
    for cases in zip(*map(made_harder, pairs)):
        cells = (
            f"{kappa(its, mapped(its)[1]):.3f}; {kappa(its, p):.3f}" for its, p in zip(cases, plain)
        )
        yield [cases[0].name.partition(", ")[2], *cells]


def polygons(labels: np.ndarray) -> Area:
    """Every labelled pixel, in the coordinates that QGIS gives a raster without any."""
    rows, columns = np.nonzero(labels != UNLABELLED)
    rings = (
        f"{x} {y},{x + 1} {y},{x + 1} {y - 1},{x} {y - 1},{x} {y}" for x, y in zip(columns, -rows)
    )
    shapes = [bytes(ogr.CreateGeometryFromWkt(f"POLYGON(({its}))").ExportToWkb()) for its in rings]
    return Area(shapes, attributes=[{"change": int(its)} for its in labels[rows, columns]])


def guided(folder: Path) -> Iterator[list[str]]:
    """Patches of the labels are drawn five times and given to the run. The others are scored."""
    yield ["Kappa on the other labels: mean, worst", "Without", "With", "Least gain"]
    pairs = labelled_pairs(folder)
    north = np.indices(pairs[0].truth.shape)[0] < 240
    replaced = np.where(north, pairs[0].after[:, ::-1, ::-1], pairs[0].after)
    water = pairs[0].after[:, pairs[0].after[3] < 28].mean(axis=1)[:, None, None]
    flooded = np.where(
        north, water + np.random.default_rng(0).normal(size=replaced.shape), replaced
    )
    spoiled = ("60 % flooded", flooded), ("60 % replaced by other ground", replaced)
    for pair in [*pairs, *(pairs[0].varied(*its, north) for its in spoiled)]:
        unguided = mapped(pair)[1]
        for name, classes, count in (
            ("stable", [0], 5),
            ("stable", [0], 20),
            ("samples", [0, 1], 8),
        ):
            kappas = []
            for seed in range(5):
                random, given = np.random.default_rng(seed), np.zeros(pair.truth.shape, bool)
                for patches, total in (ndimage.label(pair.truth == its) for its in classes):
                    given |= np.isin(patches, random.permutation(total)[:count] + 1)
                area = polygons(np.where(given, pair.truth, UNLABELLED))
                found, rest = mapped(pair, **{name: area})[1], pair.varied("", pair.after, given)
                kappas.append((kappa(rest, unguided), kappa(rest, found)))
            cells = (f"{its.mean():.3f}, {its.min():.3f}" for its in np.transpose(kappas))
            title = f"{pair.name}, {count * len(classes)} patches as `{name.upper()}`"
            yield [title, *cells, f"{np.diff(kappas).min():+.3f}"]


def simulated(folder: Path) -> Iterator[list[str]]:
    """A scene against a noisy copy with another gain, in which patches come from elsewhere."""
    yield [
        "AUC / kappa",
        "Noise that grows with brightness",
        *(f"{n} % replaced" for n in (0, 2, 30)),
    ]
    for name, pattern in SCENES.items():
        before = read(folder, pattern)
        before = before[:: len(before) // 50 + 1]  # a cube is thinned, to save time
        noise = np.random.default_rng(0).normal(size=before.shape)
        cells = [score(Case(name, before, before * (1.2 + 0.02 * noise), 0 * before[0]))]
        noise *= 0.1 * before.std(axis=(1, 2), keepdims=True)
        for share in (0, 0.02, 0.3):
            truth = blobs(before.shape[1:], share, 4)
            elsewhere = np.roll(before, np.array(truth.shape) // 3, axis=(1, 2))
            after = 1.2 * np.where(truth, elsewhere, before) + before.mean() / 10 + noise
            cells.append(score(Case(name, before, after, truth.astype(int))))
        yield [name, *cells]


def main(folder: Path, names: list[str]) -> None:
    gdal.UseExceptions()
    for table in (real, subsets, harder, guided, simulated):
        if table.__name__ in names or not names:
            for number, row in enumerate(table(folder)):
                print(
                    f"| {' | '.join(row)} |" + f"\n|{'---|' * len(row)}" * (not number), flush=True
                )
            print()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
