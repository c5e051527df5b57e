"""What loading the provider adds to QGIS's start, once Python has cached its bytecode.

scripts/python benchmarks/start_speed.py
"""

from __future__ import annotations

from functools import partial
from pathlib import Path

from timing import compare, load_plugin, start_qgis


def provider(_: Path) -> None:
    load_plugin()


def qgis(_: Path) -> None:
    start_qgis(plugin=False)


if __name__ == "__main__":
    compare("Start", {"QGIS and Processing": qgis}, 5)
    compare("Then", {"the provider": provider}, 5, partial(start_qgis, plugin=False))
