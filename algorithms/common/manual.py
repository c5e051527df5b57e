"""The manual as web pages on this computer, since few systems can show a Markdown file."""

from __future__ import annotations

import re
from contextlib import suppress
from html import escape, unescape
from pathlib import Path
from textwrap import dedent

from qgis.core import QgsApplication
from qgis.PyQt.QtGui import QTextDocument

from ...raster.resources import RESOURCES, render

_DOCS = RESOURCES.parent / "docs"
_CODE_BLOCK = re.compile(r"^( *)```\w*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def page_address(page: str) -> str:
    """The address of docs/`page`.md as a web page, which is kept in the user's profile."""
    source = _DOCS / f"{page}.md"
    folder = Path(QgsApplication.qgisSettingsDirPath(), "raster_pca", "manual")
    with suppress(OSError):  # the profile may be read-only
        _refresh(folder)
        return (folder / f"{page}.html").absolute().as_uri()
    return source.absolute().as_uri()


def _refresh(folder: Path) -> None:
    sources = sorted(_DOCS.glob("[!.]*.md"))
    state = repr([(str(source), source.stat().st_mtime) for source in sources])
    stamp = folder / "sources.txt"
    if not stamp.exists() or stamp.read_text("utf-8") != state:
        folder.mkdir(parents=True, exist_ok=True)
        for source in sources:
            (folder / f"{source.stem}.html").write_text(_web_page(source), "utf-8")
        stamp.write_text(state, "utf-8")


def _web_page(source: Path) -> str:
    markdown = source.read_text("utf-8")
    document = QTextDocument()
    # Qt would turn each line of a code block into a paragraph, so a word holds its place.
    blocks = [dedent(found[2]) for found in _CODE_BLOCK.finditer(markdown)]
    document.setMarkdown(_CODE_BLOCK.sub(r"\n\1CODEBLOCK\n", markdown))
    body = re.split(r"</?body[^>]*>", document.toHtml())[1]
    # Of Qt's looks, only those that carry meaning are kept: bold, italic and code.
    body = re.sub(r"<(?!span\b)(\w+)([^>]*?) style=\"[^\"]*\"", r"<\1\2", body)
    body = re.sub(r"font-size:[^;\"]*;|(?<= )color:[^;\"]*;", "", body)
    body = re.sub(r"font-family:[^;\"]*;", "font-family:monospace;", body)
    body = re.sub(r"<(h\d)>(.*?)</h\d>", lambda m: f'<{m[1]} id="{_anchor(m[2])}">{m[0][4:]}', body)
    body = re.sub(r'\b(href|src)="([^":#]+)', lambda m: f'{m[1]}="{_address(m[2])}', body)
    body = re.sub("CODEBLOCK", lambda _: f"<pre>{escape(blocks.pop(0))}</pre>", body)
    return render("manual.html", title=markdown.partition("\n")[0].strip("# "), body=body)


def _anchor(heading: str) -> str:
    """As Markdown viewers make them."""
    words = unescape(re.sub(r"<[^>]*>", "", heading)).strip().lower()
    return re.sub(r"[^\w -]", "", words).replace(" ", "-")


def _address(relative: str) -> str:
    is_page = relative.endswith(".md") and "/" not in relative
    return f"{relative[:-3]}.html" if is_page else (_DOCS / relative).resolve().as_uri()
