"""pca:stack."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingParameterRasterDestination

from ..jobs.stack import stack
from ..ui import styles
from ..ui.translation import tr
from .common import parameters as p
from .common.base import PREPARATION, Algorithm, Declaration
from .common.call import Call


class _VrtDestination(QgsProcessingParameterRasterDestination):
    def clone(self) -> _VrtDestination:
        return _VrtDestination(self.name(), self.description())

    def defaultFileExtension(self) -> str:
        return "vrt"

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["vrt"]

    def createFileFilter(self) -> str:
        return "VRT files (*.vrt)"

    def isSupportedOutputValue(self, value: Any, context: Any) -> tuple[bool, str]:
        return True, ""  # the provider's formats do not apply, and the job checks the name


class StackProduct(Algorithm):
    PAGE = "input"
    ID = "stack"
    TITLE = tr("Open a Landsat or Sentinel-2 product")
    GROUP = PREPARATION
    TAGS = tr("stack, landsat, sentinel, mtl, safe, vrt, reflectance, cloud mask, import")
    HELP = tr(
        "Turns a downloaded product into one virtual raster of its reflective bands. Use it first: "
        "every other algorithm then knows the bands' names, wavelengths, scale and fill.\n\n"
        "It reads Landsat Collection 2 (Level 1 or 2) and Sentinel-2 (L1C or L2A), packed or not. "
        "Bands are in wavelength order and read as reflectance; panchromatic, cirrus, water-vapour "
        "and thermal bands are left out. Nothing is copied, so keep the product where it is."
    )

    def declare(self) -> Iterator[Declaration]:
        yield p.input_file(
            "PRODUCT",
            tr("Product"),
            tr("An MTL file, a SAFE folder or its MTD file, a folder of bands, a tar or a zip."),
            "Products (*MTL.txt *MTL.xml MTD_MSIL*.xml *.tar *.tar.gz *.zip)",
        )
        yield p.flag(
            "MASK_CLOUDS",
            tr("Mask clouds and their shadows"),
            tr("By Landsat's QA_PIXEL or Sentinel-2's SCL, which L1C products do not have."),
        )
        yield p.number(
            "RESOLUTION",
            tr("Pixel size (m)"),
            tr("Empty: 30 for Landsat and 20 for Sentinel-2. Finer bands are averaged down."),
            0,
            1e6,
        )
        yield p.explained(
            _VrtDestination("OUTPUT", tr("Band stack")),
            tr("A VRT file that points to the product's own band files."),
        )

    def execute(self, call: Call) -> dict[str, Any]:
        stacked = stack(
            call.text("PRODUCT"),
            call.destinations["OUTPUT"],
            resolution=call.number("RESOLUTION") or None,
            mask_clouds=call.flag("MASK_CLOUDS"),
            run=call.run,
        )
        if "reflectance" in stacked.product.quantity and len(stacked.bands) >= 3:
            call.present("OUTPUT", styles.reflectance(stacked.bands), stacked.product.name)
        return {}
