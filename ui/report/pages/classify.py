"""The report of an unsupervised classification."""

from __future__ import annotations

from ....core.maps.agreement import Agreement
from ....core.methods.classify.mixture import PEAKED
from ....jobs.classify.classify import Classification
from ....jobs.common.ground import KM2
from ...wording import percent, significant
from ..figures import classify as figures
from ..page import Page, Section, Table, Text
from ..provenance import provenance_section, subtitle
from .accuracy import accuracy_section, accuracy_sentence, share

_NONE = "–"


def classification_page(result: Classification) -> Page:
    sections = [_summary(result), Section("Classes", [_classes(result), figures.spectra(result)])]
    if result.assessment:
        text = (
            f"Classes are matched one to one to the labels of {result.assessment.name}, so that as "
            "many pixels as possible are right. The labels had no part in the fit."
        )
        sections.append(accuracy_section(result.assessment, text))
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
    if result.assessment:
        lead += f" {accuracy_sentence(result.assessment)}"
    warnings = [Text(warning, "warning") for warning in result.warnings]
    notes = _mismatch(agreement) if agreement else []
    return Section("Summary", [Text(lead, "lead"), *notes, *warnings, figures.maps(result)])


def _classes(result: Classification) -> Table:
    found, signs = result.map, result.fit.mixture.signs
    in_km2 = found.area_unit == KM2
    rows = [
        [
            f"Class {index + 1}",
            f"{size:,}",
            *([significant(found.areas[index])] if in_km2 else []),
            share(size, found.sizes.sum()),
            f"{found.confidence[index]:.3f}" if size else _NONE,
            f"{(signs[index] == PEAKED).sum()} of {signs.shape[1]}",
        ]
        for index, size in enumerate(found.sizes)
    ]
    return Table(
        "Sizes",
        "Counted over every classified pixel. A peaked source has heavier tails than a Gaussian; "
        "the others are flatter than one, as when a class holds two covers.",
        ["Class", "Pixels", *["Area (km²)"] * in_km2, "Share", "Mean confidence", "Peaked sources"],
        rows,
    )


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
