"""What a job is asked to write, in plain values."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Union

from ...core.errors import PcaError
from ...raster.engine.run import Run
from ...raster.write.formats import claim_rasters, format_options
from ...raster.write.staging import PathLike


@dataclass(frozen=True)
class Outputs:
    """Where a job's results go. A path alone stands for `Outputs(path)`.

    Parameters
    ----------
    raster : the job's main output, `OUTPUT` in Processing. None: it is not written.
    model : where the fitted model is saved as JSON. None: it is only returned.
    components : how many of the leading components to write. 0: all, or the method's estimate.
    variance : in place of `components`, the percentage of the variance that they must hold.
    creation_options : GDAL's, such as ["BIGTIFF=YES"], for every raster of the job.
    compress : compress every raster of the job without loss.
    cog : write every raster of the job as a Cloud Optimized GeoTIFF.
    """

    raster: PathLike | None = None
    model: PathLike | None = None
    components: int = 0
    variance: float | None = None
    creation_options: Sequence[str] = ()
    compress: bool = False
    cog: bool = False

    @classmethod
    def of(cls, outputs: OutputsLike, refusing: Sequence[str] = ()) -> Outputs:
        """`refusing` names the fields that this job has no use for, so that none is ignored."""
        if not isinstance(outputs, Outputs):
            if not (outputs is None or isinstance(outputs, (str, os.PathLike))):
                raise PcaError(
                    f"The outputs are a {type(outputs).__name__}: give a path or Outputs."
                )
            return cls(outputs)
        for name in refusing:
            if getattr(outputs, name):
                raise PcaError(f"This job has no use for Outputs.{name}: leave it unset.")
        return outputs

    @property
    def options(self) -> list[str]:
        """What a `RasterSpec` takes."""
        return format_options(self.creation_options, self.compress, self.cog)

    def claim(self, run: Run, *rasters: PathLike | None) -> None:
        """Check these destinations, and the job's further `rasters`, before the long work."""
        claim_rasters(run.files, [self.raster, *rasters], self.options)
        if self.model is not None:
            run.files.claim(self.model)


OutputsLike = Union[Outputs, str, "os.PathLike[str]", None]
# For `refusing`.
COUNTS = ("components", "variance")
FORMAT = ("creation_options", "compress", "cog")
