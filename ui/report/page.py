"""What a report is made of. All text is plain text: it is escaped when the page is written."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Union

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FULL_WIDTH = 9.0  # inches


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "plain"  # or lead, heading, caption (above a picture), note, warning, code


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """The first cell of a row is its heading. Numbers arrive already formatted."""

    title: str
    definition: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: Collection[tuple[int, int]] = ()  # (row, column) of cells to highlight
    folded: bool = False  # closed until the reader opens it
    prose: bool = False  # cells hold words rather than numbers


@dataclass(frozen=True)
class Picture:
    name: str  # a file name without extension, unique in the page
    caption: str
    draw: Callable[[Figure], None]  # called on an empty figure
    height: float = 3.2
    width: float = FULL_WIDTH
    laid_out: bool = False  # `draw` places its axes itself, which halves the time


Item = Union[Text, Facts, Table, Picture]


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence[Item]


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    sections: Sequence[Section]
