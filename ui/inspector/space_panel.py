"""The tab that shows pixels in the plane of two components."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from qgis.core import QgsProject, QgsRasterLayer
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtWidgets import QComboBox, QLabel, QVBoxLayout, QWidget

from ...core.colours import YELLOW
from ...core.maps.lasso import inside_lasso
from ...core.model.contributions import terms
from ...jobs.feature_space import Plane, write_mask
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from .. import styles
from ..report.figures.explained import Curve
from ..translation import tr
from ..wording import percent
from .background import Lane
from .density import DensityPlot
from .highlight import Highlight
from .subject import Subject
from .widgets import button, file_to_save, narrow, paragraph, row

_MOST_POINTS = 1 << 20
_HOW = tr(
    "Drag a line around a cluster to light its pixels on the map. Yellow is dense. The wheel "
    "zooms, and a right click shows everything again."
)


class SpacePanel(QWidget):
    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__()
        self._subject: Subject | None = None
        self._curves: Sequence[Curve] = ()
        self._sample: tuple[Plane, Preview] | None = None
        self._wanted = False  # a pair was chosen that is not read yet
        self.across, self.up = narrow(QComboBox()), narrow(QComboBox())
        self.plot, self.status = DensityPlot(), paragraph()
        self.clear = button(tr("Clear"), tr("Remove the lasso."), self.drop_lasso)
        self.save = button(tr("Save as mask…"), tr("1 inside the lasso, else 0."), self._save)
        self.highlight = Highlight(canvas, self)
        self.reading, self.saving = Lane(self), Lane(self)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 2, 2, 2)
        column.addLayout(row(QLabel(tr("Across")), self.across, QLabel(tr("Up")), self.up))
        column.addWidget(self.plot, 1)
        column.addWidget(self.status)
        column.addLayout(row(self.clear, None, self.save))
        for box in (self.across, self.up):
            box.currentIndexChanged.connect(self._choose)
        for lane in (self.reading, self.saving, self.highlight.lane):
            lane.failed.connect(self.status.setText)
        self.plot.lassoed.connect(self._light)
        self.follow(None)

    def follow(self, subject: Subject | None) -> None:
        self._subject = subject
        offered = subject.plotted_components() if subject else {}
        for place, box in enumerate((self.across, self.up)):
            box.blockSignals(True)
            box.clear()
            for index, name in offered.items():
                box.addItem(name, index)
            box.setCurrentIndex(min(place, len(offered) - 1))
            box.blockSignals(False)
        self.setEnabled(len(offered) > 1)
        self._choose()

    def mark(self, curves: Sequence[Curve]) -> None:
        self._curves, pair = curves, self._pair()
        model = self._subject.model if self._subject and pair else None
        scores = [terms(model, its.spectrum.values)[pair].sum(axis=1) for its in curves if model]
        self.plot.marks = [(x, y, curve.colour) for (x, y), curve in zip(scores, curves)]
        self.plot.update()

    def drop_lasso(self) -> None:
        self.plot.lasso = self.plot.lasso[:0]
        self.plot.update()
        self._light()

    def showEvent(self, event: object) -> None:
        super().showEvent(event)
        self._read()

    def restart(self) -> None:
        """Forget what was read. It is read again when the tab is next shown."""
        self.reading.cancel()
        self._sample, self._wanted = None, True
        self.plot.reset((self.across.currentText(), self.up.currentText()))
        self._light()

    def _pair(self) -> list[int]:
        return [self.across.currentData(), self.up.currentData()] if self.up.count() > 1 else []

    def _choose(self) -> None:
        self.restart()
        self.mark(self._curves)
        if self.isVisible():
            self._read()

    def _read(self) -> None:
        subject, pair = self._subject, self._pair()
        if not (self._wanted and subject and pair):
            return
        self._wanted = False
        self.status.setText(tr("Reading…"))

        def work(run: Run) -> Iterator[tuple[Plane, Preview, np.ndarray]]:
            plane = subject.plane(pair)
            for preview in plane.skim(plane.scene.grid.whole, _MOST_POINTS, run):
                values = preview.values.copy()  # other threads are still filling it
                yield plane, preview, values.compress(np.isfinite(values).all(axis=0), axis=1)

        self.reading.start(work, self._show)

    def _show(self, found: tuple[Plane, Preview, np.ndarray]) -> None:
        self._sample = found[:2]
        self.plot.show_points(found[2])
        self._light()

    def _light(self) -> None:
        lasso, points = self.plot.lasso, self.plot.points
        lit = len(lasso) >= 3 and self._sample is not None
        self.clear.setEnabled(lit)
        self.save.setEnabled(lit)
        if not (lit and self._sample):
            self.highlight.clear()
            self.status.setText(_HOW if self.isEnabled() else "")
            return
        self.highlight.light(*self._sample, lasso)
        few = points[:, :: points.shape[1] // (_MOST_POINTS // 4) + 1]
        inside = inside_lasso(lasso, *few)
        exact = self._sample[1].step == 1 and few.shape == points.shape
        share = percent(100 * inside.mean()) if inside.size else percent(0)
        self.status.setText(
            tr("The lasso holds {:,} pixels ({}).").format(inside.sum(), share)
            if exact
            else tr("The lasso holds {} of a sample of the pixels.").format(share)
        )

    def _save(self) -> None:
        if self.saving.busy:
            self.status.setText(tr("The last mask is still being saved."))
            return
        path = file_to_save(self, tr("Save the mask"), {".tif": "GeoTIFF"})
        if not (path and self._sample and self._subject):
            return
        plane, lasso, inputs = self._sample[0], self.plot.lasso, self._subject.paths
        style = styles.classes([styles.Entry(1, tr("Selected"), YELLOW)])

        def work(run: Run) -> Iterator[int]:
            with run:
                run.files.protect(inputs)
                count = write_mask(plane, lasso, path, run)
                styles.save_style(run.files, path, style)
            yield count

        def load(count: int) -> None:
            self.drop_lasso()
            self.status.setText(tr("Saved {:,} pixels in {}.").format(count, Path(path).name))
            project = QgsProject.instance()
            layer = project.addMapLayer(QgsRasterLayer(path, Path(path).stem), False)
            if layer is not None:
                project.layerTreeRoot().insertLayer(0, layer)

        self.status.setText(tr("Saving the mask…"))
        self.saving.start(work, load)
