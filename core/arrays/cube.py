"""An array as bands and pixels, and results in that array's layout."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..bands.band import MAX_BANDS, Band, listing, numbered_bands
from ..bands.matching import pair_bands
from ..errors import PcaError
from ..fill.search import varies
from ..model.contract import FittedModel
from ..model.history import DroppedBand, History
from ..statistics.pixels import Pixels
from .axes import check_bands_first, named_axis
from .gaps import NodataLike, log, missing_values
from .labels import bands_of, is_labelled, labelled_like, named_bands, packing_of


@dataclass(frozen=True, eq=False)
class Cube:
    data: Any  # as it was given
    axis: int  # of the bands in `data`
    shape: tuple[int, ...]  # of the other axes
    offered: tuple[Band, ...]  # all that `data` has
    bands: tuple[Band, ...]  # those in use
    labelled: bool  # whether `bands` says more than their positions
    stored: np.ndarray  # (bands, pixels)
    missing: np.ndarray  # (bands, pixels)

    @classmethod
    def of(
        cls,
        data: Any,
        band_axis: int | str | None = None,
        nodata: NodataLike = None,
        bands: Sequence[Band | str] | None = None,
        *,
        counts: Sequence[int] = (),
        scores: bool = False,
    ) -> Cube:
        """`counts` are the numbers of bands to expect, which can settle where they lie."""
        array = np.asanyarray(data)
        if array.ndim == 0 or array.size == 0 or array.dtype.kind not in "iubf":
            raise PcaError(
                f"The array must hold real numbers, but it is {array.dtype} {array.shape}."
            )
        axis = _axis(data, array, band_axis, counts, scores)
        array = np.moveaxis(array, axis, 0)
        if len(array) > MAX_BANDS:
            raise PcaError(
                f"The array has {len(array)} bands, but at most {MAX_BANDS} can be used: "
                "check its shape and band_axis."
            )
        described = bands_of(data, axis) if bands is None else _described(bands, len(array))
        if array.dtype == "float16":
            array = array.astype("float32")
        missing = missing_values(array, nodata, packing_of(data)[0]).reshape(len(array), -1)
        stored = np.asarray(array).reshape(len(array), -1)
        every = described or numbered_bands(len(array))
        return cls(data, axis, array.shape[1:], every, every, bool(described), stored, missing)

    @cached_property
    def pixels(self) -> Pixels:
        bands, valid = len(self.stored), np.asarray(~self.missing.any(axis=0))
        _, gain, offset = packing_of(self.data)
        return Pixels(
            self.stored, valid, np.full(bands, gain, float), np.full(bands, offset, float)
        )

    @property
    def image_shape(self) -> tuple[int, int] | None:
        """Rows and columns, with any further axes as more rows. A table has none."""
        return (int(np.prod(self.shape[:-1])), self.shape[-1]) if len(self.shape) > 1 else None

    def usable(self) -> tuple[Cube, History]:
        """Without the bands that are empty or constant, which would decide what pixels count."""
        reasons = [self._fault(index) for index in range(len(self.bands))]
        dropped = tuple(DroppedBand(band, why) for band, why in zip(self.bands, reasons) if why)
        notes = tuple(
            f"Left out {listing([its.band.name for its in dropped if its.reason == why])}: {why}."
            for why in dict.fromkeys(its.reason for its in dropped)
        )
        cube = self.select([index for index, why in enumerate(reasons) if not why])
        if len(cube.bands) < 2:
            raise PcaError(
                f"At least two bands that vary are needed, but the array has {len(cube.bands)}: "
                f"check its shape, band_axis and nodata. {' '.join(notes)}".strip()
            )
        if np.count_nonzero(cube.pixels.valid) < 2:
            raise PcaError(
                "At least two pixels must be valid in every band: leave out nearly empty bands."
            )
        for note in notes:
            log.warning(note)
        return cube, History((), len(self.bands), self.stored.shape[1], dropped, notes)

    def for_model(self, model: FittedModel) -> Cube:
        """The model's bands, in its order."""
        offered, wanted = ([band.name for band in its.bands] for its in (self, model))
        if not self.labelled and len(offered) == len(wanted):
            return self
        if not self.labelled and len(offered) != model.history.input_band_count:
            raise PcaError(
                f"The model has {len(wanted)} bands, but the array has {len(offered)}: "
                "check its shape and band_axis."
            )
        spectral = all(band.wavelength_nm for band in (*self.bands, *model.bands))
        if self.labelled and not spectral and all(offered.count(name) == 1 for name in wanted):
            return self.select([offered.index(name) for name in wanted])
        return self.select(pair_bands(model.bands, self.bands, model.history.input_band_count)[0])

    def dark_frame(self, data: Any) -> Cube:
        """These bands in another array of the same layout."""
        axis = None if is_labelled(data) or np.ndim(data) != np.ndim(self.data) else self.axis
        dark = Cube.of(data, axis, "none", counts=[len(self.offered)])
        if len(dark.bands) != len(self.offered):
            raise PcaError(
                f"noise_raster has {len(dark.bands)} bands, but the data has {len(self.offered)}."
            )
        return dark.select(pair_bands(self.bands, dark.bands, len(self.offered))[0])

    def shaped(self, values: np.ndarray, dimension: str, **labels: Any) -> Any:
        """`values` (features, pixels) laid out like the data. `labels` are for a DataArray."""
        array = np.moveaxis(values.reshape(len(values), *self.shape), 0, self.axis)
        if is_labelled(self.data):
            return labelled_like(self.data, self.axis, array, dimension, **labels)
        return array

    def as_bands(self, values: np.ndarray) -> Any:
        """`values` of these very bands, which keep their own coordinates."""
        if not is_labelled(self.data):
            return self.shaped(values, "")
        name, kept = self.data.dims[self.axis], [band.number - 1 for band in self.bands]
        along = {key: its for key, its in self.data.coords.items() if its.dims == (name,)}
        result = self.shaped(values, name)
        return result.assign_coords({key: its.variable[kept] for key, its in along.items()})

    def _fault(self, index: int) -> str:
        values, gaps = self.stored[index], self.missing[index]
        values = values[~gaps] if gaps.any() else values
        if not values.size:
            return "no valid pixels"
        return "" if varies(values) else "the same value everywhere"

    def select(self, indices: list[int]) -> Cube:
        if indices == list(range(len(self.bands))):
            return self
        return replace(
            self,
            bands=tuple(self.bands[index] for index in indices),
            stored=self.stored[indices],
            missing=self.missing[indices],
        )


def _axis(
    data: Any, array: np.ndarray, band_axis: int | str | None, counts: Sequence[int], scores: bool
) -> int:
    if isinstance(band_axis, (int, np.integer)) and -array.ndim <= band_axis < array.ndim:
        return int(band_axis) % array.ndim
    if is_labelled(data):
        return named_axis(data.dims, band_axis)
    if band_axis is not None:
        raise PcaError(f"band_axis is {band_axis!r}, but the axes are 0 to {array.ndim - 1}.")
    if array.ndim <= 2:
        return array.ndim - 1
    if len(array) not in counts or array.shape[-1] in counts:
        check_bands_first(array, by_values=not scores)
    return 0


def _described(bands: Sequence[Band | str], count: int) -> tuple[Band, ...]:
    if len(bands) != count:
        raise PcaError(f"{len(bands)} bands are described, but the array has {count}.")
    if not all(isinstance(band, (Band, str)) for band in bands):
        raise PcaError("bands must describe every band by a name or a Band: slice to choose some.")
    return tuple(
        replace(band, number=named.number) if isinstance(band, Band) else named
        for band, named in zip(bands, named_bands(bands))
    )
