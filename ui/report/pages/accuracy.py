"""The section on a map's accuracy, for change and for classes."""

from __future__ import annotations

import math

from ....core.maps.agreement import Agreement
from ....core.maps.area_estimates import AreaEstimates
from ....jobs.common.known_classes import Assessment
from ...wording import percent, significant
from ..page import Item, Section, Table, Text

_NONE = "–"
_PROBABILITY_SAMPLE = (
    "The estimates and their intervals hold only if the labelled pixels are a probability sample, "
    "such as random points in the whole map or in each class. Polygons that were drawn where the "
    "answer is clear are not: their accuracy is too high and their intervals are far too narrow."
)


def accuracy_sentence(assessment: Assessment) -> str:
    agreement = assessment.agreement
    return (
        f"Against {agreement.total:,} labelled pixels, overall accuracy is "
        f"{percent(100 * agreement.accuracy)} and kappa is {_kappa(agreement)}."
    )


def accuracy_section(assessment: Assessment, introduction: str) -> Section:
    items: list[Item] = [Text(introduction), _confusion(assessment)]
    estimates = assessment.estimates
    if estimates:
        items += [_areas(assessment, estimates), Text(_PROBABILITY_SAMPLE, "note")]
    return Section("Accuracy", items)


def share(part: float, whole: float) -> str:
    if not whole:
        return _NONE
    return percent(100 * part / whole) if part else "0 %"


def _confusion(assessment: Assessment) -> Table:
    agreement = assessment.agreement
    counts, matches = agreement.counts, agreement.matches
    unmatched = sorted(set(range(counts.shape[1])) - set(matches.values()))
    order = [*matches.values(), *unmatched]
    rows = [
        [
            label,
            *(f"{count:,}" for count in counts[row, order]),
            f"{counts[row].sum():,}",
            share(counts[row, matches[row]] if row in matches else 0, counts[row].sum()),
        ]
        for row, label in enumerate(assessment.labels)
    ]
    totals = counts.sum(axis=0)
    rows.append(["Total", *(f"{total:,}" for total in totals[order]), f"{agreement.total:,}", ""])
    users = [share(counts[row, column], totals[column]) for row, column in matches.items()]
    overall = percent(100 * agreement.accuracy)
    rows.append(["User's accuracy", *users, *[_NONE] * len(unmatched), "", overall])
    return Table(
        "Confusion matrix",
        "Labelled pixels by label (rows) and class on the map (columns), with agreement marked. "
        "Producer's accuracy is the share of a label that its class finds; user's accuracy is the "
        "share of a class that has its label. "
        f"Overall accuracy is {overall}; kappa is {_kappa(agreement)}.",
        [
            "Label",
            *(assessment.classes[column] for column in order),
            "Total",
            "Producer's accuracy",
        ],
        rows,
        marked={(row, place) for place, row in enumerate(matches, 1)},
    )


def _areas(assessment: Assessment, estimates: AreaEstimates) -> Table:
    matches, unit = assessment.agreement.matches, assessment.unit
    rows = [
        [
            label,
            significant(assessment.mapped[matches[row]]) if row in matches else _NONE,
            significant(estimates.areas[row]),
            f"± {significant(estimates.margins[row], 2)}",
        ]
        for row, label in enumerate(assessment.labels)
    ]
    definition = (
        "The mapped area, corrected for the errors in the confusion matrix (Olofsson and others "
        f"2014). With each class weighted by its area, overall accuracy is "
        f"{percent(100 * estimates.accuracy)} ± {100 * estimates.accuracy_margin:.1f}."
    )
    if estimates.unsampled:
        definition += (
            f" {significant(estimates.unsampled)} {unit} are left out, as their class has fewer "
            "than two labelled pixels."
        )
    header = ["Label", f"Mapped ({unit})", f"Estimated ({unit})", "95 % confidence interval"]
    return Table("Area estimates", definition, header, rows)


def _kappa(agreement: Agreement) -> str:
    return "undefined" if math.isnan(agreement.kappa) else f"{agreement.kappa:.3f}"
