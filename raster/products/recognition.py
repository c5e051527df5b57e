"""Telling which product a path holds."""

from __future__ import annotations

import os

from ...core.bands.band import listing
from ...core.errors import PcaError
from .landsat import MTL_NAME, landsat_product
from .product import Product, files_of
from .sentinel2 import sentinel2_images, sentinel2_product


def open_product(path: str) -> Product:
    product = _product(path)
    if not product.bands:
        raise PcaError(f"No reflective band files were found for {path}: unpack the whole product.")
    return product


def _product(path: str) -> Product:
    if MTL_NAME.search(path):
        return landsat_product(os.path.abspath(path))
    files = files_of(path)
    landsat = {MTL_NAME.sub("", file): file for file in files if MTL_NAME.search(file)}
    if len(landsat) > 1:
        names = [os.path.basename(name) for name in landsat]
        raise PcaError(f"{path} holds several products ({listing(names, 4)}): choose one MTL file.")
    if landsat:
        return landsat_product(*landsat.values())
    images = sentinel2_images(files)
    if not images:
        raise PcaError(
            f"{path} is not a Landsat or Sentinel-2 product: choose an MTL file, a SAFE, "
            "or the folder, tar or zip that was downloaded."
        )
    return sentinel2_product(os.path.basename(os.path.abspath(path)), images, files)
