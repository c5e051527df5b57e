"""Removing small patches from a mask that is seen one tile at a time.

Pixels that touch at a side or a corner belong to one patch. Only the rims of tiles are kept
between the two passes: one to take each tile's `rim`, and one to `sieve` it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Rim:
    """The pixels of a mask that lie on a tile's edge."""

    rows: np.ndarray  # in the whole mask
    columns: np.ndarray
    patch: np.ndarray  # per pixel, an index into `labels` and `sizes`
    labels: np.ndarray  # the tile's own labels of the patches that reach its edge
    sizes: np.ndarray  # their pixels within the tile


def rim(mask: np.ndarray, top: int, left: int) -> Rim:
    labels, sizes = _labelled(mask)
    on_edge = mask.copy()
    on_edge[1:-1, 1:-1] = False
    rows, columns = np.nonzero(on_edge)
    reaching, patch = np.unique(labels[rows, columns], return_inverse=True)
    return Rim(rows + top, columns + left, patch, reaching, sizes[reaching])


def whole_sizes(rims: Sequence[Rim]) -> list[np.ndarray]:
    """Per rim, the sizes of its patches with their parts in all other tiles."""
    starts = np.cumsum([0, *(len(its.sizes) for its in rims)])
    if not starts[-1]:
        return [its.sizes for its in rims]
    stride = max(int(its.columns.max(initial=0)) for its in rims) + 2  # so that no row wraps round
    places = np.concatenate([its.rows * stride + its.columns for its in rims])
    patches = np.concatenate([its.patch + start for its, start in zip(rims, starts)])
    order = np.argsort(places)
    places, patches = places[order], patches[order]
    links = []
    for step in (1, stride - 1, stride, stride + 1):
        found = np.minimum(np.searchsorted(places, places + step), len(places) - 1)
        joined = (places[found] == places + step) & (patches[found] != patches)
        links.append(np.stack([patches[joined], patches[found[joined]]]))
    whole = joined_groups(np.hstack(links), starts[-1])
    sizes = np.bincount(whole, np.concatenate([its.sizes for its in rims]))[whole]
    return np.split(sizes.astype("int64"), starts[1:-1])


def joined_groups(links: np.ndarray, count: int) -> np.ndarray:
    """A group number for each of `count` pieces, of which `links` (2, n) joins some."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    graph = coo_matrix((np.ones(links.shape[1], bool), tuple(links)), (count, count))
    return connected_components(graph, directed=False)[1]


def sieve(
    mask: np.ndarray, least: int, rim_labels: np.ndarray, rim_sizes: np.ndarray
) -> np.ndarray:
    """The tile without the patches that have fewer than `least` pixels in all."""
    labels, sizes = _labelled(mask)
    sizes[rim_labels] = rim_sizes
    return mask & (sizes >= least)[labels]


def _labelled(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.ndimage import label

    labels, count = label(mask, np.ones((3, 3)))
    return labels, np.bincount(labels[mask], minlength=count + 1)
