"""Where the several rasters of change detection go."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...raster.engine.run import Run
from ...raster.write.staging import PathLike
from ..common.outputs import COUNTS, Outputs, OutputsLike


@dataclass(frozen=True)
class ChangeOutputs:
    """For a run that writes more than the change map. Nothing is written for a path that is None.

    Parameters
    ----------
    components, magnitude, change, kinds, normalized : rasters, named as in Processing, where
        `components` is `OUTPUT`.
    model, creation_options, compress, cog : as in `Outputs`.
    """

    components: PathLike | None = None
    magnitude: PathLike | None = None
    change: PathLike | None = None
    model: PathLike | None = None
    creation_options: Sequence[str] = ()
    compress: bool = False
    cog: bool = False
    kinds: PathLike | None = None
    normalized: PathLike | None = None

    @classmethod
    def of(cls, outputs: ChangeOutputs | OutputsLike) -> ChangeOutputs:
        """A path, like the `raster` of `Outputs`, is for the change map."""
        if isinstance(outputs, ChangeOutputs):
            return outputs
        given = Outputs.of(outputs, COUNTS)
        return cls(change=given.raster, model=given.model, creation_options=given.options)

    @property
    def options(self) -> list[str]:
        return self._common.options

    def claim(self, run: Run) -> None:
        self._common.claim(run, self.components, self.magnitude, self.kinds, self.normalized)

    @property
    def _common(self) -> Outputs:
        formats = self.creation_options, self.compress, self.cog
        return Outputs(self.change, self.model, 0, None, *formats)
