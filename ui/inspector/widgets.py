"""Small widgets that the inspector's panels share."""

from __future__ import annotations

import os
from collections.abc import Callable

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QComboBox, QFileDialog, QHBoxLayout, QLabel, QToolButton, QWidget


def button(
    text: str, tip: str, action: Callable[[], object], checkable: bool = False
) -> QToolButton:
    made = QToolButton()
    made.setText(text)
    made.setToolTip(tip)
    made.setCheckable(checkable)
    made.clicked.connect(lambda: action())
    return made


def narrow(box: QComboBox) -> QComboBox:
    """So that a long name cannot widen the dock."""
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(4)
    return box


def paragraph() -> QLabel:
    label = QLabel()
    label.setWordWrap(True)
    label.setTextFormat(Qt.TextFormat.PlainText)  # band names are users' text
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """Side by side. Combo boxes take the spare room, and so does a None."""
    layout = QHBoxLayout()
    layout.setSpacing(4)
    for widget in widgets:
        if widget is None:
            layout.addStretch(1)
        else:
            layout.addWidget(widget, int(isinstance(widget, QComboBox)))
    return layout


def file_to_save(parent: QWidget, title: str, kinds: dict[str, str]) -> str:
    """`kinds` names each suffix. Empty if the user cancels."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    path, chosen = QFileDialog.getSaveFileName(parent, title, "", ";;".join(filters))
    if not path or path.lower().endswith(tuple(kinds)):
        return str(path)
    # Some dialogs add no suffix, and so have not asked about the file that would be replaced.
    path += filters.get(chosen, next(iter(kinds)))
    if os.path.exists(path):
        path, _ = QFileDialog.getSaveFileName(parent, title, path, chosen)
    return str(path)
