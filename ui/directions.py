"""The direction of the vegetation vector as a hue, the same on the map and in the report."""

from __future__ import annotations

import colorsys

from ..core.colours import as_hex
from . import styles

_AXES = {0: "+PC1", 90: "+PC2", 180: "−PC1", 270: "−PC2", 360: "+PC1"}
_GREEN = 120  # +PC1, greener than average all year, is shown in green
_SATURATION, _VALUE = 0.8, 0.9


def hue(degrees: float) -> tuple[float, float, float]:
    return colorsys.hsv_to_rgb((degrees + _GREEN) / 360 % 1, _SATURATION, _VALUE)


def direction_style() -> str:
    entries = [
        styles.Entry(
            degrees,
            f"{degrees}° {_AXES.get(degrees, '')}".strip(),
            as_hex(hue(degrees)),
        )
        for degrees in range(0, 361, 30)
    ]
    return styles.ramp(entries, index=1)
