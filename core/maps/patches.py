"""Connected patches of a mask that is seen one tile at a time.

Pixels that touch at a side or a corner belong to one patch. Only the rims of tiles need to be kept
to tell which pieces go on in another tile.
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


def labelled(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A label from 1 for each patch in one tile, and each label's number of pixels."""
    from scipy.ndimage import label

    labels, count = label(mask, np.ones((3, 3)))
    return labels, np.bincount(labels[mask], minlength=count + 1)


def rim(labels: np.ndarray, sizes: np.ndarray, top: int, left: int) -> Rim:
    on_edge = labels > 0
    on_edge[1:-1, 1:-1] = False
    rows, columns = np.nonzero(on_edge)
    reaching, patch = np.unique(labels[rows, columns], return_inverse=True)
    return Rim(rows + top, columns + left, patch, reaching, sizes[reaching])


def whole_patches(rims: Sequence[Rim]) -> np.ndarray:
    """For the `labels` of each rim in turn, a number that all pieces of one patch share."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    starts = np.cumsum([0, *(len(its.sizes) for its in rims)])
    if not starts[-1]:
        return np.empty(0, "intp")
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
    pairs = np.hstack(links)
    graph = coo_matrix((np.ones(pairs.shape[1], bool), tuple(pairs)), (starts[-1], starts[-1]))
    return connected_components(graph, directed=False)[1]


def whole_sizes(rims: Sequence[Rim]) -> list[np.ndarray]:
    """Per rim, the sizes of its patches with their parts in all other tiles."""
    whole = whole_patches(rims)
    sizes = np.bincount(whole, np.concatenate([its.sizes for its in rims]))[whole]
    return np.split(sizes.astype("int64"), np.cumsum([len(its.sizes) for its in rims])[:-1])


def sieve(
    mask: np.ndarray, least: int, rim_labels: np.ndarray, rim_sizes: np.ndarray
) -> np.ndarray:
    """The tile without the patches that have fewer than `least` pixels in all."""
    labels, sizes = labelled(mask)
    sizes[rim_labels] = rim_sizes
    return mask & (sizes >= least)[labels]
