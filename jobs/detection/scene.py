"""What both jobs do first: open the scene, and take its statistics."""

from __future__ import annotations

from ...core.errors import PcaError
from ...core.methods.pca import principal_components
from ...core.model.linear import Model
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.survey import survey
from ..common.models import with_history

MOST_OPEN_FILES = 64


def check_method(method: str, methods: tuple[str, ...]) -> None:
    if method not in methods:
        raise PcaError(f'METHOD is "{method}": choose one of {", ".join(methods)}.')


def background(engine: Engine, inverted: bool) -> tuple[Model, Preview]:
    """The scene's PCA, which also lets the inspector show the pixels behind a score.

    A covariance that is to be `inverted` as it stands needs more pixels than bands.
    """
    found, bands = survey(engine), engine.scene.bands
    model = principal_components(found.moments, bands)
    if inverted and found.moments.count <= len(bands) + 1:
        raise PcaError(
            f"This METHOD needs more pixels than bands, but {found.moments.count:,.0f} "
            f"count for {len(bands)} bands: widen AREA or MASK, or use fewer BANDS."
        )
    engine.run.feedback.info(f"Statistics from {found.moments.count:,.0f} valid pixels.")
    return with_history(model, engine.scene, engine.run), found.preview
