"""Long arrays taken a piece at a time, so that temporaries stay in the processor's cache."""

from __future__ import annotations

CACHE_VALUES = 1 << 16
# For steps that call the kernels, which cut their own pieces: enough to repay the call.
BATCH_VALUES = 1 << 20
_FEWEST_ITEMS = 300  # shorter rows cost more in numpy's loops than the cache saves


def pieces(
    count: int, width: int, values: int = CACHE_VALUES, fewest: int = _FEWEST_ITEMS
) -> list[slice]:
    """Slices that cover `count` items of `width` values each, with about `values` in a slice."""
    size = max(values // width, fewest)
    return [slice(start, min(start + size, count)) for start in range(0, count or 1, size)]
