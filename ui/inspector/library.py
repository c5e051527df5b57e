"""A spectrum from a library, laid over the picked ones."""

from __future__ import annotations

import numpy as np
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QComboBox, QCompleter

from ...core.colours import BLUE
from ...core.model.linear import Model
from ...core.model.logarithmic import LogModel
from ...jobs.common.spectra import read_spectra
from ...raster.read.probe import Spectrum
from ..report.figures.explained import Curve
from ..translation import tr
from .widgets import narrow


class LibraryBox(QComboBox):
    """Typing part of a name finds it among thousands."""

    def __init__(self) -> None:
        super().__init__()
        self._values = np.empty((0, 0))  # (spectra, the model's bands)
        narrow(self).setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.completer().setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.completer().setFilterMode(Qt.MatchFlag.MatchContains)
        self.hide()

    def load(self, path: str, model: Model) -> None:
        spectra = read_spectra(path)
        values = spectra.on(model.bands, model.history.input_band_count)
        self.forget()
        self._values = values
        self.addItems([tr("No library spectrum"), *spectra.names])
        self.setCurrentIndex(1)
        self.show()

    def forget(self) -> None:
        self.clear()
        self.hide()

    def curve(self, model: Model, target: np.ndarray) -> tuple[Curve, float] | None:
        """The chosen spectrum at the level of `target`, and the angle between them in degrees.

        A laboratory's units and lighting are never the image's, so only shapes are compared.
        """
        if self.currentIndex() < 1:
            return None
        values = self._values[self.currentIndex() - 1]
        unit = model.unit if isinstance(model, LogModel) else None
        target = target if unit is None else unit * np.exp(target)
        known = np.isfinite(values)
        ours, theirs = target[known], values[known]
        with np.errstate(all="ignore"):
            scaled = values * (ours @ theirs) / (theirs @ theirs)
            cosine = ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs)
            spectrum = Spectrum(scaled if unit is None else np.log(scaled / unit))
        name = self.itemText(self.currentIndex())
        return Curve(name, BLUE, spectrum, True), float(np.degrees(np.arccos(min(cosine, 1))))
