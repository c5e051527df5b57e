"""One colour for each target, in the composite, the anomalies, the leads and the report."""

from __future__ import annotations

from collections.abc import Sequence

from .depths import IRON_OXIDE

# Weak, moderate, strong. With H, H+F and F in red, green and blue, hydroxyl alone is orange, iron
# oxide alone is blue, and both together are white. Single minerals are of the hydroxyl kind.
_ORANGES = ("#ffc078", "#ff8c1a", "#e84a00")
_BLUES = ("#9ad4ff", "#2ea3ff", "#0a5ce6")
_WHITES = ("#e6e6dc", "#f4f4ec", "#ffffff")


def shades(target: str) -> Sequence[str]:
    return _BLUES if target == IRON_OXIDE else _ORANGES


def palette(targets: Sequence[str]) -> list[str]:
    """For the anomaly classes from 1."""
    own = [colour for target in targets for colour in shades(target)]
    return [*own, *_WHITES] if len(targets) > 1 else own
