"""pca:table."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

from qgis.core import (
    QgsProcessingOutputNumber,
    QgsProcessingParameterField,
)

from ..core.bands.validity import parse_nodata
from ..core.tables.fields import find_fields
from ..core.tables.samples import AUTO, COLUMNS, ROWS, Reading
from ..core.tables.sheet import distinct_names
from ..jobs.common.outputs import Outputs
from ..jobs.table import Scored, table
from ..ui.layers import graduate
from ..ui.report.pages.table import table_page
from ..ui.translation import tr
from .common import parameters as p
from .common import sheets, sinks
from .common.base import COMPONENTS, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import outputs, reports

_MOST_FIELDS = 1998  # GeoPackage and GDAL's CSV reader stop at 2,000 with key and geometry
_DECIMAL_MARKS = {AUTO: "", "point": ".", "comma": ","}


class Table(Algorithm):
    PAGE = "tables"
    ID = "table"
    TITLE = tr("PCA of a table or spectral library")
    GROUP = COMPONENTS
    TAGS = tr("vector, attributes, fields, csv, spectra, library, geochemistry, samples, biplot")
    HELP = tr(
        "Principal components of the numeric fields of a layer or table. Use it for field spectra, "
        "sampled pixels or geochemical samples; standardize if the fields differ in unit or "
        "range.\n\n"
        "The result is the same layer with a field per component, NULL where a row is incomplete. "
        "Field names that are wavelengths become the spectral axis. A library with a wavelength "
        "column and one spectrum per column gives one row per spectrum. In the report's biplot, "
        "alike samples lie together, and arrows point to where each field is high."
    )

    def declare(self) -> Iterator[Declaration]:
        yield p.features(
            "INPUT",
            tr("Layer or table"),
            tr("Any vector layer or table, CSV included. Numbers may be stored as text."),
            p.SourceType.TypeVector,
        )
        yield _field(
            "FIELDS",
            tr("Fields"),
            tr("Empty: the wavelengths, or else all numbers but identifiers and coordinates."),
            multiple=True,
        )
        yield p.flag(
            "STANDARDIZE",
            tr("Standardize the fields"),
            tr("Use the correlation matrix, so that each field weighs the same in any unit."),
        )
        yield from outputs.how_many()
        yield _field(
            "LABEL",
            tr("Field that names or groups the samples"),
            tr("For the biplot. Empty: the first text field that suits."),
        )
        yield p.input_file(
            "SAVED_MODEL",
            tr("Or score with a saved model"),
            tr("The MODEL of another table with the same fields, to get the same components."),
            p.JSON,
            optional=True,
        )
        yield from map(p.advanced, _options())
        yield p.advanced(
            p.flag(
                "ALLOW_UNLIKE",
                tr("Allow values unlike the model's"),
                tr("Go on although they seem to be in another unit."),
            )
        )
        yield sinks.declare(
            "OUTPUT",
            tr("Scores"),
            tr("The input's rows, fields and geometry, with the fields PC1, PC2 and so on."),
            p.SourceType.TypeVector,
            optional=True,
        )
        yield from (outputs.model_output(), *reports.report(), *reports.tables())
        yield from outputs.counts()
        yield QgsProcessingOutputNumber("INCOMPLETE_ROWS", tr("Rows whose scores are NULL"))

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        sinks.claim(call, "OUTPUT")
        sheet, rows = sheets.read(call)
        label = next(iter(find_fields(call.files("LABEL"), sheet.names)), None)
        reading = Reading(
            call.files("FIELDS"),
            call.text("LAYOUT"),
            call.text("BANDS"),
            _DECIMAL_MARKS[call.text("DECIMAL")],
            *parse_nodata(call.text("NODATA")),
        )
        scored = table(
            sheet,
            reading,
            Outputs(
                None,
                call.destinations.get("MODEL"),
                call.integer("COMPONENTS"),
                call.number("VARIANCE"),
            ),
            standardize=call.flag("STANDARDIZE"),
            normalize=call.flag("NORMALIZE"),
            model=call.text("SAVED_MODEL") or None,
            allow_unlike=call.flag("ALLOW_UNLIKE"),
            run=call.run,
        )
        _write_scores(call, scored, rows)
        reports.write(call, lambda: table_page(scored, label), scored.model)
        return {
            "COMPONENT_COUNT": len(scored.scores),
            "EXPLAINED_VARIANCE": float(scored.model.percent[: len(scored.scores)].sum()),
            "INCOMPLETE_ROWS": scored.incomplete,
        }


def _write_scores(call: Call, scored: Scored, rows: sheets.Rows) -> None:
    if scored.samples.spectra is not None:
        names = [[name] for name in scored.samples.spectra]
        rows = sheets.Rows(sheets.text_fields(["spectrum"]), names)
    elif rows.fields.count() + len(scored.scores) > _MOST_FIELDS:
        rows = rows.without(scored.samples.fields)
        call.run.feedback.warn(
            tr("Few formats hold over 2,000 fields, so OUTPUT omits the analysed ones.")
        )
    labels = distinct_names(scored.model.labels[: len(scored.scores)], rows.fields.names())
    sheets.write(call, "OUTPUT", rows, labels, scored.scores)
    if "OUTPUT" in call.destinations:
        stem = os.path.splitext(os.path.basename(scored.sheet.source))[0]
        call.on_loading("OUTPUT", partial(graduate, field=labels[0]), f"{stem} {tr('PCA')}".strip())


def _field(name: str, label: str, help_text: str, multiple: bool = False) -> p.Parameter:
    parameter = QgsProcessingParameterField(
        name, label, parentLayerParameterName="INPUT", allowMultiple=multiple, optional=True
    )
    return p.explained(parameter, help_text)


def _options() -> list[p.Parameter]:
    return [
        p.choice(
            "LAYOUT",
            tr("Layout"),
            tr("auto takes columns for spectra if a field such as nm or wavelength runs one way."),
            [AUTO, ROWS, COLUMNS],
        ),
        p.text(
            "BANDS",
            tr("Channels, such as 400-1340nm,1445-1790nm"),
            tr("Leaves out water absorption or noisy ends of spectra. Empty: all."),
        ),
        p.flag(
            "NORMALIZE",
            tr("Scale each spectrum to unit length"),
            tr("Removes brightness, so that components show spectral shape."),
        ),
        p.choice(
            "DECIMAL",
            tr("Decimal mark of numbers stored as text"),
            tr("auto decides once for the table, and stops if 1,234 could be read both ways."),
            list(_DECIMAL_MARKS),
        ),
        p.text(
            "NODATA",
            tr("Extra missing value"),
            tr("Empty: codes such as -9999 are recognised. A number: that too. none: no codes."),
        ),
    ]
