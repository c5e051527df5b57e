"""Standardized and unstandardized PCA of rasters."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.bands.band import listing
from ..core.bands.selection import Listed, select_components
from ..core.methods.options.details import PcaDetails
from ..core.methods.options.index import index_projection, index_transform
from ..core.methods.options.varimax import NONE, VARIMAX, check_rotation, varimax
from ..core.methods.pca import principal_components
from ..core.model.comparison import band_order, with_signs_of
from ..core.model.linear import Model
from ..core.statistics.pixels import Pixels
from ..core.tables.eigen_table import FROM_LABELS
from ..raster.engine.engine import Engine
from ..raster.engine.preview import Preview
from ..raster.engine.run import Run
from ..raster.read.imagery import ImageryLike
from ..raster.write.staging import PathLike
from ..raster.write.writer import WrittenRaster
from .common.eigenvectors import read_eigenvectors
from .common.extract import Result, extract
from .common.models import ModelLike
from .common.outputs import Outputs, OutputsLike
from .common.pca_survey import PcaSurvey, pca_survey


@dataclass(frozen=True)
class PcaResult(Result[PcaDetails]):
    survey: PcaSurvey = None  # type: ignore[assignment]

    @property
    def index(self) -> WrittenRaster | None:
        return next(iter(self.beside), None)

    @property
    def index_preview(self) -> np.ndarray:
        """(rows, columns): the composite index of the pixels in `preview`."""
        preview = self.survey.preview
        projection = index_projection(self.model, self.component_count)
        return Pixels.of(preview.values).project(projection).reshape(preview.image.shape[1:])


def pca(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    standardize: bool = False,
    normalize: bool = False,
    centred: bool = True,
    flip: Listed = "",
    reference: ModelLike | None = None,
    orientation: str = FROM_LABELS,
    robust: bool = False,
    rotation: str = NONE,
    area_weighted: bool = False,
    index: PathLike | None = None,
    run: Run | None = None,
) -> PcaResult:
    """Fit principal components to all valid pixels, and write what `outputs` asks for.

    Parameters
    ----------
    imagery : a path, a list of paths, or `Imagery`.
    outputs : a path for the components, or `Outputs`. None: they are not written.
    standardize : use the correlation matrix in place of the covariance matrix.
    normalize : first scale each spectrum to unit length.
    centred : subtract the mean from the scores.
    flip : components to negate, counted from 1, such as [2, 3]. It is applied last.
    reference : a model, or the path of one or of an eigenvector table, whose signs are followed.
    orientation : how that table is laid out, as in ORIENTATION. By default its labels tell.
    robust : leave clouds and other gross outliers out of the statistics.
    rotation : "varimax" rotates the components that `outputs` keeps; by default those above the
        mean eigenvalue, and at least two. The model then holds only those.
    area_weighted : let each pixel count by its area on the ground.
    index : a path for the sum of the kept components, weighted by their shares of variance.
    run : for messages, progress and cancelling.

    Returns
    -------
    A `PcaResult`. Its `model` has `eigenvalues` and `percent` (components,) and `eigenvectors`
    (components, bands). It also has `component_count`, `explained_variance` and
    `details.outlier_count`.
    """
    check_rotation(rotation)
    wanted = Outputs.of(outputs)
    surveys: list[PcaSurvey] = []

    def fit(engine: Engine) -> tuple[Model, Preview]:
        bands = engine.scene.bands
        select_components(flip, len(bands), "FLIP")  # mistakes are refused before the long work
        followed = None
        if reference is not None:
            followed, _ = read_eigenvectors(reference, orientation, run=engine.run)
            band_order(bands, "the input", followed)
        found = pca_survey(
            engine,
            standardize=standardize,
            normalize=normalize,
            robust=robust,
            area_weighted=area_weighted,
        )
        surveys.append(found)
        model = principal_components(
            found.moments, bands, standardize=standardize, centred=centred, normalize=normalize
        )
        model = found.details.added_to(model).noted(*found.notes)
        if rotation == VARIMAX:
            model = varimax(model, wanted.components, wanted.variance)
            model = model.noted(f"Rotated the first {model.component_count} by varimax.")
        if followed:
            model = with_signs_of(followed, model)
        if flips := select_components(flip, model.component_count, "FLIP"):
            names = listing([model.labels[index] for index in flips])
            model = model.flipped(flips).noted(f"Negated {names} (FLIP).")
        for note in model.history.notes:
            engine.run.feedback.info(note)
        return model, found.preview

    beside = [] if index is None else [(index, index_transform)]
    result = extract(
        imagery, wanted, fit, run, passes=1 + robust, details=PcaDetails, beside=beside
    )
    return PcaResult(**vars(result), survey=surveys[0])
