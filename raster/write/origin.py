"""The model and source bands behind an output, kept inside the output itself."""

from __future__ import annotations

import base64
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from osgeo import gdal

from ...core.errors import PcaError
from ...core.model.contract import FittedModel
from ...core.model.file import model_from_json
from ...core.model.linear import Model
from ..gdal_calls import open_raster
from ..read.scene import Scene
from .staging import PathLike
from .whereabouts import follow, routes_to

MODEL_TAG = "RASTER_PCA_MODEL_ID"  # only on component images
_DOMAIN = "RASTER_PCA"
_MOST_BANDS = 500  # beyond this, the model would outweigh a small raster


@dataclass(frozen=True)
class Origin:
    model: FittedModel
    inputs: Sequence[Sequence[str]]  # per input, the paths where it may be; none: the output itself
    band_numbers: Sequence[int]  # of the model's bands among all the inputs' bands


def origin_of(model: FittedModel, scene: Scene) -> Origin:
    """`scene` holds the model's bands, perhaps among others."""
    numbers = [
        band.number for band in (scene if len(scene.bands) == len(model.bands) else model).bands
    ]
    return Origin(model, [[file.path] for file in scene.stack.files], numbers)


def record_origin(dataset: gdal.Dataset, path: PathLike, origin: Origin, copied: bool) -> None:
    """Call it once the bands have their names. A file that is `copied` keeps only plain items."""
    model = origin.model
    first = dataset.GetRasterBand(1).GetDescription()
    if isinstance(model, Model) and first in model.component_names:
        dataset.SetMetadataItem(MODEL_TAG, model.fingerprint)
    if len(model.bands) <= _MOST_BANDS:
        folder = os.path.dirname(os.path.abspath(path))
        sources = {
            "inputs": [routes_to(paths[0], folder) for paths in origin.inputs],
            "band_numbers": list(origin.band_numbers),
        }
        # Base64 because GDAL's versions escape markup in metadata differently.
        for key, text in (("model", model.to_json(packed=True)), ("sources", json.dumps(sources))):
            name, domain = (f"{_DOMAIN}_{key}", "") if copied else (key, _DOMAIN)
            dataset.SetMetadataItem(name, base64.b64encode(text.encode()).decode(), domain)


def read_origin(path: str) -> Origin | None:
    """None for a raster that we did not make, or whose record another program has dropped."""
    dataset = open_raster(path)
    plain = {key: dataset.GetMetadataItem(f"{_DOMAIN}_{key}") for key in ("model", "sources")}
    record = dataset.GetMetadata(_DOMAIN) or plain
    with suppress(LookupError, TypeError, ValueError, PcaError):
        model = model_from_json(base64.b64decode(record["model"]), path)
        sources = json.loads(base64.b64decode(record["sources"]))
        folder = os.path.dirname(path)
        inputs = [follow(routes, folder) for routes in sources["inputs"]]
        return Origin(
            model, inputs or [[path]], [int(number) for number in sources["band_numbers"]]
        )
    return None
