"""Colours that class rasters, layer styles and figures share."""

from __future__ import annotations

import colorsys
from collections.abc import Iterable

# Okabe and Ito's colours, then some of Paul Tol's: both stay apart under colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
SKY, PURPLE, YELLOW, GREY = "#56b4e9", "#cc79a7", "#f0e442", "#66707a"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, YELLOW, GREY)
_MORE = ("#332288", "#999933", "#882255", "#a6dba0")
_GOLDEN_TURN = 0.381966


def class_colours(count: int) -> list[str]:
    colours = [*PALETTE, *_MORE][:count]
    for index in range(count - len(colours)):
        shade = colorsys.hls_to_rgb(index * _GOLDEN_TURN % 1, (0.78, 0.3, 0.55)[index % 3], 0.6)
        colours.append(as_hex(shade))
    return colours


def as_hex(red_green_blue: Iterable[float]) -> str:
    return "#" + bytes(round(255 * part) for part in red_green_blue).hex()
