"""pca:stack."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingParameterRasterDestination, QgsProcessingUtils

from ..jobs.common.outputs import Outputs
from ..jobs.stack import stack
from ..ui.stacks import stack_style
from ..ui.translation import tr
from .common import parameters as p
from .common.base import PREPARATION, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import outputs

_PRODUCT_FILES = (
    "Products (*MTL.txt *MTL.xml MTD_MSIL*.xml *METADATA.XML *.json *.hdf *.h5 *.he5 *.nc *.mat "
    "*.tif *.tiff *.jp2 *.tar *.tar.gz *.zip)"
)


class _StackDestination(QgsProcessingParameterRasterDestination):
    def clone(self) -> _StackDestination:
        return _StackDestination(self.name(), self.description())

    def defaultFileExtension(self) -> str:
        return "vrt"

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["vrt", "tif"]

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        return [("VRT", "vrt"), ("GTiff", "tif")]  # what QGIS 4 asks for

    def createFileFilter(self) -> str:
        return "VRT files (*.vrt);;TIF files (*.tif)"

    def isSupportedOutputValue(self, value: Any, context: Any) -> tuple[bool, str]:
        return True, ""  # the provider's formats do not apply, and the job checks the name


class StackProduct(Algorithm):
    PAGE = "products"
    ID = "stack"
    TITLE = tr("Open a downloaded product")
    GROUP = PREPARATION
    TAGS = tr(
        "stack, landsat, sentinel, aster, hls, planetscope, enmap, prisma, emit, neon, stac, "
        "matlab, mtl, safe, hdf, vrt, reflectance, cloud mask, import"
    )
    HELP = tr(
        "Turns a downloaded product into one raster of its reflective bands. Use it first: every "
        "other algorithm then knows the bands' names, wavelengths, scale and fill.\n\n"
        "It reads Landsat, Sentinel-2, ASTER, HLS, PlanetScope, EnMAP, PRISMA, EMIT and NEON, "
        "packed or not, and also local STAC items and cubes in MATLAB files.\n\n"
        "Bands are in wavelength order. Panchromatic, cirrus and thermal bands are left out, and "
        "a spectrometer's water-vapour bands are flagged bad. A VRT copies nothing, so keep the "
        "product where it is."
    )

    def declare(self) -> Iterator[Declaration]:
        yield p.input_file(
            "PRODUCT",
            tr("Product"),
            tr("The archive or folder that you downloaded, or any one of the product's files."),
            _PRODUCT_FILES,
        )
        yield p.features(
            "AREA",
            tr("Area to cut out"),
            tr("Polygons in any CRS. Only this part of the product is read."),
            p.SourceType.TypeVectorPolygon,
            optional=True,
        )
        yield p.flag(
            "MASK_CLOUDS",
            tr("Mask clouds and their shadows"),
            tr("By the product's own mask. ASTER, PRISMA, NEON and Sentinel-2 L1C have none."),
        )
        resolution = p.number(
            "RESOLUTION",
            tr("Pixel size (m)"),
            tr(
                "Empty: 20 for Sentinel-2, else that of the coarsest band. Finer ones are averaged."
            ),
            0,
            1e6,
        )
        variable = p.text(
            "VARIABLE",
            tr("MATLAB variable"),
            tr("The cube to take from a .mat file that holds several. Empty: the largest."),
        )
        yield from map(p.advanced, (resolution, variable))
        yield from outputs.format_options()
        yield p.explained(
            _StackDestination("OUTPUT", tr("Band stack")),
            tr(
                "A VRT, which points to the product's own files, or a GeoTIFF. Products in HDF, "
                "netCDF and MATLAB files need a GeoTIFF. A temporary output is chosen for you."
            ),
        )

    def execute(self, call: Call) -> dict[str, Any]:
        path = Path(call.destinations["OUTPUT"])
        stacked = stack(
            call.text("PRODUCT"),
            Outputs(
                path.with_suffix("") if _format_is_open(call, path) else path,
                creation_options=outputs.read_creation_options(call),
                compress=call.flag("COMPRESS"),
                cog=call.flag("COG"),
            ),
            area=call.area("AREA"),
            resolution=call.number("RESOLUTION") or None,
            mask_clouds=call.flag("MASK_CLOUDS"),
            variable=call.text("VARIABLE").strip(),
            run=call.run,
        )
        if stacked.path != path:
            _redirect(call, stacked.path)
        call.present("OUTPUT", stack_style(stacked), stacked.name)
        return {}


def _format_is_open(call: Call, path: Path) -> bool:
    """Whether it was Processing, and not the user, that ended the name in .vrt."""
    given = call.parameters["OUTPUT"]
    bare = isinstance(given, str) and not Path(given).suffix
    temporary = Path(QgsProcessingUtils.tempFolder()) in path.parents
    return (bare or temporary) and path.suffixes == [".vrt"]


def _redirect(call: Call, path: Path) -> None:
    planned, call.destinations["OUTPUT"] = call.destinations["OUTPUT"], path.as_posix()
    to_load = call.context.layersToLoadOnCompletion()
    if planned in to_load:
        to_load[path.as_posix()] = to_load.pop(planned)
        call.context.setLayersToLoadOnCompletion(to_load)
