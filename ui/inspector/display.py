"""The inspector's controls for how a layer's components are drawn."""

from __future__ import annotations

from functools import partial

from qgis.core import QgsRasterLayer
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLabel, QWidget

from ...core.evidence.components import MOST_TRIPLETS, Evidence, triplets
from ..layers import apply_style
from ..styles import stretched
from ..translation import tr
from .subject import Subject
from .widgets import button, narrow, row


class DisplayControls(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.grey = QCheckBox(tr("Show it alone"))
        self.invert = QCheckBox(tr("Invert its display"))
        self.invert.setToolTip(tr("Swaps bright and dark on the map. The file is not changed."))
        self.colours = [narrow(QComboBox()) for _ in range(3)]
        self.composite = button(tr("Show"), tr("Show these three."), self._show_composite)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.grey, 0, 0, 1, 3)
        layout.addWidget(self.invert, 0, 3, 1, 4)
        for place, name in enumerate((tr("R"), tr("G"), tr("B"))):
            layout.addWidget(QLabel(name), 1, 2 * place)
            layout.addWidget(self.colours[place], 1, 2 * place + 1)
            layout.setColumnStretch(2 * place + 1, 1)
            self.colours[place].activated.connect(self._show_composite)
        layout.addWidget(self.composite, 1, 6)
        self._triplets: list[tuple[int, ...]] = []
        self._try = QLabel(tr("Try"))
        tip = tr("Show these in red, green and blue. They leave out brightness and noise.")
        self.suggestions = [button("", tip, partial(self._take, n)) for n in range(MOST_TRIPLETS)]
        layout.addLayout(row(self._try, *self.suggestions, None), 2, 0, 1, 7)
        self.grey.clicked.connect(self._restyle)
        self.invert.clicked.connect(self._toggle_inversion)
        self.follow(None, None)

    def follow(self, layer: QgsRasterLayer | None, subject: Subject | None) -> None:
        self._layer, self._subject = layer, subject
        self._bands = subject.bands_of_components() if subject else {}
        self._inverted: set[int] = set()
        self._component = next(iter(self._bands), 0)
        labels = subject.model.labels if subject and subject.model else []
        for place, box in enumerate(self.colours):
            box.clear()
            for index in self._bands:
                box.addItem(labels[index], index)
            box.setCurrentIndex(min(place, len(self._bands) - 1))
        self.grey.setChecked(len(self._bands) == 1)
        self.setEnabled(bool(self._bands))
        self.suggest({})

    def suggest(self, evidence: dict[int, Evidence]) -> None:
        model = self._subject.model if self._subject else None
        self._triplets = triplets(model, evidence, list(self._bands)) if model else []
        self._try.setVisible(bool(self._triplets))
        for place, its_button in enumerate(self.suggestions):
            its_button.setVisible(place < len(self._triplets))
            if model and place < len(self._triplets):
                labels = [model.labels[index] for index in self._triplets[place]]
                numbers = ", ".join(label.removeprefix(model.prefix) for label in labels)
                its_button.setText(f"{model.prefix} {numbers}".strip().replace("&", "&&"))

    def step_to(self, component: int) -> None:
        self._component = component
        self.invert.setChecked(component in self._inverted)
        if self.grey.isChecked():
            self._restyle()

    def _take(self, place: int) -> None:
        for box, index in zip(self.colours, self._triplets[place]):
            box.setCurrentIndex(box.findData(index))
        self._show_composite()

    def _toggle_inversion(self) -> None:
        self._inverted ^= {self._component}
        if self._component not in [box.currentData() for box in self.colours]:
            self.grey.setChecked(True)  # or nothing on the map would change
        self._restyle()

    def _show_composite(self) -> None:
        self.grey.setChecked(False)
        self._restyle()

    def _restyle(self) -> None:
        alone = self.grey.isChecked()
        shown = [self._component] if alone else [box.currentData() for box in self.colours]
        if self._layer and self._subject and all(index in self._bands for index in shown):
            channels = [self._subject.channel(self._bands[i], i in self._inverted) for i in shown]
            apply_style(self._layer, stretched(channels))
            self._layer.emitStyleChanged()
