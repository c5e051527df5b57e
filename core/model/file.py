"""Opening a saved model of any kind."""

from __future__ import annotations

import json
import os
from pathlib import Path

from ..errors import PcaError
from ..methods.alteration.model import AlterationModel
from ..methods.classify.classifier import Classifier
from .contract import FittedModel
from .document import Document
from .linear import Model
from .logarithmic import LogModel

KINDS: tuple[type[FittedModel], ...] = (Model, LogModel, AlterationModel, Classifier)
MAX_MODEL_BYTES = 2 << 30


def save_model(model: FittedModel, path: str | os.PathLike[str]) -> None:
    """Write `model` to `path` as JSON, at full precision."""
    model.save(path)


def load_model(path: str | os.PathLike[str]) -> FittedModel:
    """Read a model that this or an earlier release saved. It is linear if it is a `Model`."""
    try:
        if os.path.getsize(path) > MAX_MODEL_BYTES:
            raise PcaError(f"{path} is larger than the 2 GB a model may be: choose a model file.")
        text = Path(path).read_bytes()
    except OSError as error:
        raise PcaError(f"Cannot read the model {path}: {error.strerror}.") from error
    return model_from_json(text, str(path))


def model_from_json(text: str | bytes, origin: str) -> FittedModel:
    """`origin` names the text in messages."""
    try:
        document = Document(json.loads(text))
        version = document.value("format_version", int)
        name = document.value("kind", str) if "kind" in document else Model.KIND
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise PcaError(
            f"{origin} is not a whole Raster PCA model: choose a JSON file saved as MODEL."
        ) from error
    kind = next((kind for kind in KINDS if name == kind.KIND), None)
    if kind is None or not 1 <= version <= kind.FORMAT_VERSION:
        raise PcaError(
            f"The model {origin} has format version {version} and the kind {name}, which this "
            "release does not read: update Raster PCA."
        )
    try:
        return kind.read(document)
    except (KeyError, ValueError, TypeError, OverflowError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise PcaError(f"The model {origin} is damaged ({fault}): fit it again.") from error
