"""Grids in degrees, on which one place has two longitudes and a pole has all of them."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

import numpy as np

from .grid import Grid, Window, is_geographic

_EDGE_STEPS = 256
_SLACK = 1e-6


def turns(source: Grid, target: Grid) -> list[tuple[Grid, Grid]]:
    """The two grids, each moved by whole turns so that another part of it lies within 180 degrees.

    A grid from 0 to 360 degrees meets the western hemisphere only as one from -360 to 0.
    """
    if source.crs == target.crs and is_geographic(source.crs) and source.transform:
        (west, east), (left, right) = longitudes(source), longitudes(target)
        shifts = [n for n in (0, -360, 360) if min(east + n, right) - max(west + n, left) > _SLACK]
        covers = west <= left + _SLACK and right <= east + _SLACK
        return [(_moved(source, shift), target) for shift in [0] * covers or shifts or [0]]
    return list(product(within_180(source), within_180(target)))


def reach(grid: Grid, window: Window, other: Grid) -> np.ndarray:
    """Points in the pixels of `other` whose bounds hold all that `window` of `grid` covers."""
    corners = window.lattice(1)[[0, 1, 3, 2, 0]]
    shares = np.linspace(0, 1, _EDGE_STEPS if is_geographic(grid.crs) else 32, endpoint=False)
    edges = corners[:-1, None] + shares[:, None] * np.diff(corners, axis=0)[:, None]
    ring = edges.reshape(-1, 2)
    seen = grid.to_pixels_of(other, np.vstack([ring, window.lattice()]))
    if is_geographic(other.crs) and not is_geographic(grid.crs) and other.transform:
        around = other.to_map(seen[: len(ring)])[:, 0]
        if (np.abs(around - np.roll(around, 1)) > 180).any():  # it crosses the date line
            latitudes = [*other.to_map(seen)[:, 1], *_poles_within(grid, window, other)]
            ends = list(product((-180, 180), (np.nanmin(latitudes), np.nanmax(latitudes))))
            seen = np.vstack([seen, other.from_map(np.array(ends, float), wrap=False)])
    return seen[np.isfinite(seen).all(axis=1)]


def _poles_within(grid: Grid, window: Window, geographic: Grid) -> list[float]:
    poles = geographic.from_map(np.array([(0, 90), (0, -90)], float), wrap=False)
    places = geographic.to_pixels_of(grid, poles)
    inside = ((places >= window[:2]) & (places <= (window.right, window.bottom))).all(axis=1)
    return np.array([90.0, -90.0])[inside].tolist()


def within_180(grid: Grid) -> list[Grid]:
    if not (grid.transform and is_geographic(grid.crs)):
        return [grid]
    west, east = longitudes(grid)
    shifts = [n for n in (0, -360, 360) if min(east + n, 180) - max(west + n, -180) > _SLACK]
    return [_moved(grid, shift) for shift in shifts or [0]]


def longitudes(grid: Grid) -> tuple[float, float]:
    x = grid.to_map(grid.whole.lattice(1))[:, 0]
    return float(x.min()), float(x.max())


def _moved(grid: Grid, degrees: float) -> Grid:
    x, *rest = grid.transform or ()
    return replace(grid, transform=(x + degrees, *rest))
