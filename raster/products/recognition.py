"""Telling which product a path holds."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...core.bands.band import MAX_BANDS, listing
from ...core.errors import PcaError
from .download import Download, Request, files_in, is_archive, name_match
from .product import Product
from .readers import (
    aster,
    emit,
    enmap,
    hls,
    landsat,
    matlab,
    neon,
    planetscope,
    prisma,
    sentinel2,
    stac,
)


class Reader(NamedTuple):
    kind: str
    scene_of: Callable[[str], str | None]  # the same name for all files of one product
    read: Callable[[Download, Request], Product]


_SENTINEL_2 = Reader("Sentinel-2", sentinel2.scene_of, sentinel2.read)
_STAC = Reader("STAC", stac.scene_of, stac.read)
_MATLAB = Reader("MATLAB", matlab.scene_of, matlab.read)
# A file belongs to the first that knows it.
READERS = (
    Reader("Landsat", landsat.scene_of, landsat.read),
    Reader("ASTER", aster.scene_of, aster.read),
    Reader("HLS", hls.scene_of, hls.read),
    Reader("PlanetScope", planetscope.scene_of, planetscope.read),
    Reader("EnMAP", enmap.scene_of, enmap.read),
    Reader("PRISMA", prisma.scene_of, prisma.read),
    Reader("EMIT", emit.scene_of, emit.read),
    Reader("NEON", neon.scene_of, neon.read),
    _SENTINEL_2,
    _MATLAB,
    _STAC,
)
_CONTAINER = r"(\.(h5|he5|hdf|nc|mat|xml|json|safe)|_MTL\.txt)$"
_NO_IMAGERY = r"\.(xml|txt|met)$|(^|[_-])(gt|ground_?truth|labels?|map)\.mat$"

_Scenes = dict[tuple[Reader, str], list[str]]


def is_product(path: str) -> bool:
    """Whether this file stands for a whole product, as a band's own GeoTIFF does not."""
    return bool(name_match(_CONTAINER, path) and os.path.isfile(path) and _scenes([path]))


def open_product(path: str, request: Request) -> Product:
    """`path` is a folder or archive with one product in it, or any one file of a product."""
    if not os.path.exists(path):
        raise PcaError(f"The product {path} does not exist: check its path.")
    path = os.path.abspath(path).replace(os.sep, "/")
    chosen = "" if os.path.isdir(path) or is_archive(path) else path
    around, scenes = _around_file(path) if chosen else _inside(path, request)
    if not scenes:
        kinds = ", ".join(reader.kind for reader in READERS)
        raise PcaError(
            f"{path} is not a product that pca:stack knows ({kinds}): choose the download as it "
            "came, under its own name. An ordinary raster needs no stacking: give it to the "
            "algorithm directly."
        )
    if len(scenes) > 1:
        names = sorted(os.path.basename(scene.rstrip("/")) for _, scene in scenes)
        raise PcaError(
            f"{path} holds several products ({listing(names, 4)}): choose a file of one of them."
        )
    ((reader, scene), files), *_ = scenes.items()
    if request.variable and reader != _MATLAB:
        raise PcaError(f"VARIABLE is for MATLAB files, but this is {reader.kind}: leave it empty.")
    request.run.files.protect([path, *files])
    name = os.path.basename(scene.rstrip("/"))
    product = reader.read(Download(name, files, around, chosen), request)
    if not product.bands:
        raise PcaError(f"No reflective band files were found for {path}: unpack the whole product.")
    if len(product.bands) > MAX_BANDS:
        raise PcaError(f"{name} has more than the {MAX_BANDS} bands that can be used.")
    layers = [its.layer for its in (*product.bands, *product.masks)]  # type: ignore[attr-defined]
    request.run.files.protect(layer.path for layer in layers if layer)
    bands = [
        replace(its, band=replace(its.band, number=number, date=product.date))
        for number, its in enumerate(product.bands, 1)
    ]
    return replace(product, bands=bands)


def _scenes(files: Sequence[str]) -> _Scenes:
    scenes: _Scenes = defaultdict(list)
    for path in files:
        for reader in READERS:
            scene = reader.scene_of(path)
            if scene:
                scenes[reader, scene].append(path)
                break
    return dict(scenes)


def _around_file(path: str) -> tuple[list[str], _Scenes]:
    """Only the product that this very file is part of, never a neighbour."""
    reader, scene = next(iter(_scenes([path])), (_SENTINEL_2, sentinel2.folder_of(path)))
    if not scene:
        return [], {}
    if reader == _SENTINEL_2:
        around = files_in(scene, sentinel2.depth_of(scene))
    else:
        around = [path] if reader == _MATLAB else files_in(os.path.dirname(path), 1)
    scenes = _scenes(around)
    own = set(scenes.get((reader, scene), ()))
    if reader in (_SENTINEL_2, _STAC):
        scenes = _with_items(scenes)
    return around, {key: files for key, files in scenes.items() if own.intersection(files)}


def _with_items(scenes: _Scenes) -> _Scenes:
    """A STAC item and the files that it lists are one product. It leads if it gives their scale."""
    merged = dict(scenes)
    for item, (path, *_) in ((key, files) for key, files in scenes.items() if key[0] == _STAC):
        listed, calibrated = stac.summary(path)
        for key in [key for key, files in merged.items() if listed.intersection(files)][:1]:
            files = [*merged.pop(item), *merged.pop(key)]
            merged[item if calibrated else key] = files
    return merged


def _inside(path: str, request: Request) -> tuple[list[str], _Scenes]:
    files = files_in(path)
    scenes = _with_items(_scenes(files))
    # Labels, and metadata that is left over from another scene, are no rivals.
    scenes = {
        key: its for key, its in scenes.items() if not all(name_match(_NO_IMAGERY, f) for f in its)
    } or scenes
    archives = list(filter(is_archive, files))
    if not (scenes or archives) and is_archive(path):
        raise PcaError(
            f"No product was found in {path}, which may be cut short or damaged: download it again."
        )
    if scenes or not archives:
        return files, scenes
    if len(archives) > 1:
        names = listing([os.path.basename(archive) for archive in archives], 4)
        raise PcaError(f"{path} holds several archives ({names}): choose one of them.")
    return _inside(request.unpacked(archives[0]), request)
