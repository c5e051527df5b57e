"""The tables of a model's report."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.bands.band import Band
from ...core.methods.pca import EMPTY_EIGENVALUE
from ...core.model import rank
from ...core.model.contributions import contribution_percent, correlations, leading, loadings
from ...core.model.linear import Model
from ..wording import MANY_BANDS, band_names, fixed, percent, significant
from .page import Table

MOST_COLUMNS = 12
_MOST_VARIANCE_ROWS = 15
_MOST_BANDS_FOR_HYSIME = 1500  # its cost grows with the cube, to minutes at 5,000

WEIGHTS = "The eigenvectors: how much each band's departure from its mean adds to the score."
LOADINGS = (
    "How far each band moves when the score rises by one deviation. For PCA, it is the weight "
    "times the square root of the eigenvalue."
)
CONTRIBUTIONS = "A band's squared weight as a percentage of all squared weights of the component."


def band_table(
    title: str,
    definition: str,
    bands: Sequence[Band],
    labels: Sequence[str],
    values: np.ndarray,
    decimals: int = 3,
) -> Table:
    """Bands down and components across, as papers print them; each column's largest is marked."""
    values = values[:MOST_COLUMNS]
    spectral = any(band.wavelength_nm for band in bands)
    rows = [
        [
            name,
            *([f"{band.wavelength_nm:.0f}" if band.wavelength_nm else ""] if spectral else []),
            *(fixed(value, decimals) for value in column),
        ]
        for band, name, column in zip(bands, band_names(bands), values.T)
    ]
    largest = np.abs(values).argmax(axis=1)
    return Table(
        title,
        definition,
        ["Band", *(["nm"] if spectral else []), *labels[:MOST_COLUMNS]],
        rows,
        marked={(int(row), column + 1 + spectral) for column, row in enumerate(largest)},
        folded=len(bands) >= MANY_BANDS,
    )


def weight_tables(model: Model) -> list[Table]:
    model = leading(model, MOST_COLUMNS)
    loading = loadings(model)
    decimals = int(np.clip(3 - np.floor(np.log10(np.abs(loading).max() or 1)), 0, 10))
    return [
        band_table(title, definition, model.bands, model.labels, values, its_decimals)
        for title, definition, values, its_decimals in (
            ("Weights", WEIGHTS, model.eigenvectors, 3),
            ("Loadings", LOADINGS, loading, decimals),
            (
                "Correlations",
                "Between each band and the component's scores.",
                correlations(model),
                3,
            ),
            ("Contributions", CONTRIBUTIONS, contribution_percent(model.eigenvectors), 1),
        )
    ]


def variance_table(model: Model) -> Table:
    model = leading(model, _MOST_VARIANCE_ROWS)
    columns = zip(
        model.labels,
        model.eigenvalues,
        model.percent,
        np.cumsum(model.percent),
        rank.reconstruction_error(model),
        rank.compression_ratio(model),
    )
    return Table(
        "Variance",
        "Error and compression are for keeping the components up to that row.",
        ["Component", "Eigenvalue", "Variance (%)", "Cumulative (%)", "RMS error", "Compression"],
        [
            [
                label,
                significant(value, 5),
                fixed(share, 2),
                fixed(total, 2),
                significant(error),
                f"{ratio:.1f} : 1",
            ]
            for label, value, share, total, error, ratio in columns
        ],
    )


def advice_table(model: Model) -> Table:
    """For PCA, whose eigenvalues tell all of this without a product of the large matrices."""
    values, count = model.eigenvalues, model.moments.count
    held = 100 * np.cumsum(values) / np.sum((model.moments.deviation / model.scale) ** 2)
    lost = values * np.einsum("cb,cb,b->c", model.eigenvectors, model.eigenvectors, model.scale**2)
    lost[values < EMPTY_EIGENVALUE * values[0]] = 0
    left = np.append(np.cumsum(lost[::-1])[::-1][1:], 0)
    error = np.sqrt(left * (count - 1) / count / len(model.bands))
    rules = [
        (f"{share} % of the variance", min(int(np.sum(held < share - 1e-9)) + 1, len(held)), use)
        for share, use in ((95, "A first look"), (99, "Classification"), (99.9, "Compression"))
    ]
    rules += [
        ("Kaiser", rank.kaiser(model.eigenvalues), "Components above the mean eigenvalue"),
        ("Broken stick", rank.broken_stick(model.eigenvalues), "Shares above those of chance"),
    ]
    if rank.hysime_applies(model.moments) and len(model.bands) <= _MOST_BANDS_FOR_HYSIME:
        rules.append(
            ("HySime", rank.hysime(model.moments), "Directions with more signal than noise")
        )
    return Table(
        "How many to keep",
        "The rules answer different questions, so they disagree. Rare materials often lie in the "
        "smallest components: look at those before you drop them.",
        ["Rule", "Keep", "Variance held", "RMS error", "Suits, or counts"],
        [
            [name, str(count), percent(held[count - 1]), significant(error[count - 1]), use]
            for name, count, use in rules
        ],
        prose=True,
    )
