"""Standardized and unstandardized PCA of rasters."""

from __future__ import annotations

from ..core.bands.band import listing
from ..core.bands.selection import Listed, select_components
from ..core.methods.pca import principal_components
from ..core.model.comparison import band_order, with_signs_of
from ..core.model.linear import Model
from ..core.statistics.pixels import Pixels
from ..core.tables.eigen_table import FROM_LABELS
from ..raster.engine.engine import Engine
from ..raster.engine.preview import Preview
from ..raster.engine.run import Run
from ..raster.engine.survey import survey
from ..raster.read.imagery import ImageryLike
from .common.eigenvectors import read_eigenvectors
from .common.extract import Result, extract
from .common.models import ModelLike
from .common.outputs import OutputsLike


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
    run: Run | None = None,
) -> Result:
    """Fit principal components and write what `outputs` asks for.

    Signs follow `reference`, a model or an eigenvector table, before `flip` is applied.
    """

    def fit(engine: Engine) -> tuple[Model, Preview]:
        bands = engine.scene.bands
        flips = select_components(flip, len(bands), "FLIP")
        followed = None
        if reference is not None:
            followed, _ = read_eigenvectors(reference, orientation, run=engine.run)
            band_order(bands, "the input", followed)  # a mismatch is refused before the long work
        found = survey(engine, Pixels.normalized if normalize else None)
        model = principal_components(
            found.moments, bands, standardize=standardize, centred=centred, normalize=normalize
        )
        if followed:
            model = with_signs_of(followed, model)
        if flips:
            names = listing([model.labels[index] for index in flips])
            model = model.flipped(flips).noted(f"Negated {names} (FLIP).")
        for note in model.history.notes:
            engine.run.feedback.info(note)
        return model, found.preview

    return extract(imagery, outputs, fit, run)
