"""The tab that explains picked pixels and regions by their spectra."""

from __future__ import annotations

from collections.abc import Callable

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QApplication, QCheckBox, QFileDialog, QVBoxLayout, QWidget

from ...core.colours import ORANGE
from ...core.errors import PcaError
from ...core.evidence.components import END_PERCENT, Evidence
from ...core.model.linear import Model
from ...jobs.common.spectra import FILE_FILTER
from ...raster.read.probe import Spectrum
from ..report.figures.explained import Curve
from ..translation import tr
from ..wording import fixed
from .clipboard import numbers_as_text
from .library import LibraryBox
from .picks import PickList
from .plot import Content, SpectraPlot
from .widgets import button, file_to_save, paragraph, row

_FIGURES = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}


class SpectraPanel(QWidget):
    failed = pyqtSignal(str)

    def __init__(self, picks: PickList) -> None:
        super().__init__()
        self._picks = picks
        self._shown: tuple[Model, int, Evidence | None] | None = None
        self.plot, self.library, self.likeness = SpectraPlot(), LibraryBox(), paragraph()
        self.open_library = button(
            tr("Library…"), tr("Lay a library spectrum over the picks."), self._safely(self._open)
        )
        self.copy = button(tr("Copy numbers"), tr("For a spreadsheet."), self._copy)
        self.save = button(tr("Save figure…"), tr("As PNG, SVG or PDF."), self._safely(self._save))
        self.only = QCheckBox(tr("Large"))
        self.only.setToolTip(tr("Give the spectra the room of the weights and terms too."))
        self.only.toggled.connect(self._draw)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 2, 2, 2)
        column.addWidget(self.plot, 1)
        column.addWidget(self.library)
        column.addWidget(self.likeness)
        column.addLayout(row(self.open_library, self.only, None, self.copy, self.save))
        self.library.currentIndexChanged.connect(self._draw)
        self.display(None)

    def display(self, shown: tuple[Model, int, Evidence | None] | None) -> None:
        """Without picks, it shows the spectra that the component's sentence rests on."""
        self._shown = shown
        self.setEnabled(shown is not None)
        self._draw()

    def _draw(self) -> None:
        self.likeness.hide()
        if self._shown is None:
            self.plot.display(None)
            return
        (model, index, evidence), pick = self._shown, self._picks.current
        curves = [its.curve for its in self._picks.picks]
        if evidence and not curves:
            curves = [
                Curve(f"{name} {END_PERCENT} %", colour, Spectrum(end.spectrum))
                for name, colour, end in (
                    (tr("Brightest"), ORANGE, evidence.bright),
                    (tr("Darkest"), "black", evidence.dark),
                )
            ]
        explained = pick.curve.spectrum if pick else None
        overlay = self.library.curve(model, explained.values if explained else model.moments.mean)
        if overlay:
            curves.append(overlay[0])
            words = tr("Dashed: scaled to {}. Spectral angle: {}°.")
            target = pick.curve.name if pick else tr("the scene's mean")
            self.likeness.setText(words.format(target, fixed(overlay[1], 1)))
            self.likeness.show()
        self.plot.display(Content(model, index, curves, explained, self.only.isChecked()))

    def _safely(self, action: Callable[[], None]) -> Callable[[], None]:
        def guarded() -> None:
            try:
                action()
            except PcaError as error:
                self.failed.emit(str(error))

        return guarded

    def _open(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, tr("Spectral library"), "", FILE_FILTER)
        if path and self._shown:
            self.library.load(path, self._shown[0])

    def _copy(self) -> None:
        if self.plot.content:
            QApplication.clipboard().setText(numbers_as_text(*self.plot.content[:3]))

    def _save(self) -> None:
        path = file_to_save(self, tr("Save the figure"), _FIGURES)
        if path:
            self.plot.save(path)
