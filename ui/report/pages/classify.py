"""The report of an unsupervised classification."""

from __future__ import annotations

import math

from ....core.maps.agreement import Agreement
from ....core.methods.classify.mixture import PEAKED
from ....jobs.classify.classify import Classification
from ...wording import percent
from ..figures import classify as figures
from ..page import Page, Section, Table, Text
from ..provenance import provenance_section, subtitle

_NONE = "–"


def classification_page(result: Classification) -> Page:
    sections = [_summary(result), Section("Classes", [_classes(result), figures.spectra(result)])]
    if result.agreement:
        sections.append(_accuracy(result, result.agreement))
    facts = [
        ("Method", "ICA mixture model" + ", with each pixel's 8 neighbours" * result.model.context),
        ("Features", result.features.description.capitalize()),
        ("Sample", f"{result.fit.sample_size:,} pixels, seed {result.seed}"),
    ]
    sections += [
        _convergence(result),
        provenance_section(result.model.history, result.model.moments.count, facts),
    ]
    return Page("Unsupervised classification", subtitle(result.model.history), sections)


def _summary(result: Classification) -> Section:
    sizes, agreement = result.map.sizes, result.agreement
    filled = int((sizes > 0).sum())
    lead = f"{sizes.sum():,} pixels fall into {filled} class{'es' * (filled > 1)}."
    if agreement:
        lead += (
            f" Against {agreement.total:,} labelled pixels, overall accuracy is "
            f"{percent(100 * agreement.accuracy)} and kappa is {_kappa(agreement)}."
        )
    warnings = [Text(warning, "warning") for warning in result.warnings]
    notes = _mismatch(agreement) if agreement else []
    return Section("Summary", [Text(lead, "lead"), *notes, *warnings, figures.maps(result)])


def _classes(result: Classification) -> Table:
    found, signs = result.map, result.fit.mixture.signs
    rows = [
        [
            f"Class {index + 1}",
            f"{size:,}",
            _share(size, found.sizes.sum()),
            f"{found.confidence[index]:.3f}" if size else _NONE,
            f"{(signs[index] == PEAKED).sum()} of {signs.shape[1]}",
        ]
        for index, size in enumerate(found.sizes)
    ]
    return Table(
        "Sizes",
        "Counted over every classified pixel. A peaked source has heavier tails than a Gaussian; "
        "the others are flatter than one, as when a class holds two covers.",
        ["Class", "Pixels", "Share", "Mean confidence", "Peaked sources"],
        rows,
    )


def _accuracy(result: Classification, agreement: Agreement) -> Section:
    text = (
        f"Classes are matched one to one to the labels of {result.truth_name}, so that as many "
        "pixels as possible are right. The labels had no part in the fit."
    )
    return Section("Accuracy", [Text(text), _confusion(result, agreement)])


def _mismatch(agreement: Agreement) -> list[Text]:
    """Why the accuracy cannot be high, if classes and labels differ in number."""
    labels, classes = agreement.counts.shape
    if classes > labels:
        note = (
            f"There are {classes} classes for {labels} label{'s' * (labels > 1)}, so all pixels of "
            "an unmatched class count as wrong. If each class took its commonest label instead, "
            f"{percent(100 * agreement.purity)} would be right."
        )
    else:
        note = f"There are {labels} labels for {classes} classes, so some labels are missed."
    return [] if classes == labels else [Text(note)]


def _confusion(result: Classification, agreement: Agreement) -> Table:
    counts, matches = agreement.counts, agreement.matches
    unmatched = sorted(set(range(counts.shape[1])) - set(matches.values()))
    order = [*matches.values(), *unmatched]
    rows = [
        [
            label,
            *(f"{count:,}" for count in counts[row, order]),
            f"{counts[row].sum():,}",
            _share(counts[row, matches[row]] if row in matches else 0, counts[row].sum()),
        ]
        for row, label in enumerate(result.truth_labels)
    ]
    totals = counts.sum(axis=0)
    rows.append(["Total", *(f"{total:,}" for total in totals[order]), f"{agreement.total:,}", ""])
    users = [_share(counts[row, column], totals[column]) for row, column in matches.items()]
    overall = percent(100 * agreement.accuracy)
    rows.append(["User's accuracy", *users, *[_NONE] * len(unmatched), "", overall])
    return Table(
        "Confusion matrix",
        "Labelled pixels by label (rows) and class (columns), with matched pairs marked. "
        "Producer's accuracy is the share of a label that its class finds; user's accuracy is the "
        "share of a class that has its label. "
        f"Overall accuracy is {overall}; kappa is {_kappa(agreement)}.",
        ["Label", *(f"Class {column + 1}" for column in order), "Total", "Producer's accuracy"],
        rows,
        marked={(row, place) for place, row in enumerate(matches, 1)},
    )


def _convergence(result: Classification) -> Section:
    fit = result.fit
    outcome = "converged in" if fit.converged else "had not converged after"
    text = (
        f"The ICA mixture began from the best of {len(fit.starts)} Gaussian mixtures and {outcome} "
        f"{len(fit.trace)} iterations. Each class's covariance was moved "
        f"{percent(100 * fit.pooling)} of the way to their mean, to allow for covers that change "
        "gradually."
    )
    return Section("Convergence", [Text(text), figures.convergence(fit)])


def _share(part: float, whole: float) -> str:
    if not whole:
        return _NONE
    return percent(100 * part / whole) if part else "0 %"


def _kappa(agreement: Agreement) -> str:
    return "undefined" if math.isnan(agreement.kappa) else f"{agreement.kappa:.3f}"
