"""The pixels and regions that were picked: their list, and their marks on the map."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from qgis.core import QgsCoordinateReferenceSystem, QgsGeometry, QgsWkbTypes
from qgis.gui import QgsMapCanvas, QgsRubberBand
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QColor, QIcon, QPixmap
from qgis.PyQt.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from ...core.colours import GREEN, ORANGE, PURPLE, SKY, VERMILION
from ...core.model.contributions import terms
from ...core.model.linear import Model
from ...raster.read.probe import Spectrum
from ..pixel_sentences import pixel_sentence
from ..report.figures.explained import Curve
from ..translation import tr
from ..wording import significant
from .map_tool import outline

_COLOURS = ("#000000", GREEN, PURPLE, ORANGE, SKY, "#332288", VERMILION, "#999933")
_ROWS_SHOWN = 4


@dataclass(eq=False)
class Pick:
    number: int
    curve: Curve
    shape: QgsGeometry
    crs: QgsCoordinateReferenceSystem
    mark: QgsRubberBand
    kept: bool = False


class PickList(QTreeWidget):
    """A new pick replaces the last one, unless that was kept."""

    changed = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.picks: list[Pick] = []
        self.setHeaderLabels([tr("Pick"), tr("Pixels"), tr("Score")])
        self.setRootIsDecorated(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.currentItemChanged.connect(lambda *_: self.changed.emit())
        self.hide()
        canvas.destinationCrsChanged.connect(self._place_marks)

    @property
    def current(self) -> Pick | None:
        at = self.indexOfTopLevelItem(self.currentItem())
        return self.picks[at] if 0 <= at < len(self.picks) else None

    @property
    def unkept(self) -> list[Pick]:
        return [pick for pick in self.picks if not pick.kept]

    def add(
        self, spectrum: Spectrum, shape: QgsGeometry, crs: QgsCoordinateReferenceSystem
    ) -> None:
        self._drop(self.unkept)
        number = min({*range(1, len(self.picks) + 2)} - {pick.number for pick in self.picks})
        point = shape.type() == QgsWkbTypes.GeometryType.PointGeometry
        name = (tr("Pixel {}") if point else tr("Region {}")).format(number)
        curve = Curve(name, _COLOURS[(number - 1) % len(_COLOURS)], spectrum)
        self.picks.append(
            Pick(number, curve, shape, crs, outline(self._canvas, curve.colour, point))
        )
        self._place_marks()
        self._list(len(self.picks) - 1)

    def keep(self) -> None:
        for pick in self.picks:
            pick.kept = True
        self._list(self.indexOfTopLevelItem(self.currentItem()))

    def remove(self, picks: Sequence[Pick | None]) -> None:
        self._drop([pick for pick in picks if pick])
        self._list(len(self.picks) - 1)

    def show_scores(self, model: Model, index: int) -> None:
        self.headerItem().setText(2, tr("Score in {}").format(model.labels[index]))
        for at, pick in enumerate(self.picks):
            self.topLevelItem(at).setText(2, score_text(model, index, pick.curve.spectrum))

    def _drop(self, picks: list[Pick]) -> None:
        for pick in picks:
            self._canvas.scene().removeItem(pick.mark)
            self.picks.remove(pick)

    def _place_marks(self) -> None:
        for pick in self.picks:
            pick.mark.setToGeometry(pick.shape, pick.crs)

    def _list(self, current: int) -> None:
        self.blockSignals(True)
        self.clear()
        for pick in self.picks:
            name = pick.curve.name + ("" if pick.kept else tr(" (not kept)"))
            item = QTreeWidgetItem(self, [name, f"{pick.curve.spectrum.pixels:,}", ""])
            swatch = QPixmap(10, 10)
            swatch.fill(QColor(pick.curve.colour))
            item.setIcon(0, QIcon(swatch))
        self.setCurrentItem(self.topLevelItem(current))
        self.blockSignals(False)
        rows = min(len(self.picks), _ROWS_SHOWN) * self.sizeHintForRow(0)
        self.setFixedHeight(self.header().sizeHint().height() + rows + 2 * self.frameWidth())
        self.setVisible(any(pick.kept for pick in self.picks))
        self.changed.emit()


def pick_sentence(model: Model, index: int, spectrum: Spectrum) -> str:
    score = score_text(model, index, spectrum)
    if spectrum.pixels > 1:
        score = tr("{} over {:,} pixels").format(score, spectrum.pixels)
    return tr("Score {}: {}.").format(score, pixel_sentence(model, index, spectrum.values))


def score_text(model: Model, index: int, spectrum: Spectrum) -> str:
    score, spread = (
        significant(terms(model, spectrum.values)[index].sum()),
        spectrum.score_deviation,
    )
    return score if spread is None else f"{score} ± {significant(spread[index], 3)}"
