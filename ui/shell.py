"""Command lines that can be pasted into this system's shell."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence


def command_line(words: Sequence[str], windows: bool = os.name == "nt") -> str:
    """For cmd.exe on Windows, which the OSGeo4W Shell is. Elsewhere for sh, bash and zsh."""
    return " ".join(map(_for_cmd if windows else shlex.quote, words))


def _for_cmd(word: str) -> str:
    if re.fullmatch(r"[\w:=./\\+-]+", word):
        return word
    # Quotes do not shield " and % from cmd.exe, so these stand between quoted parts. No word can
    # hold a line break.
    escaped = {'"': '\\^"', "%": "^%"}
    parts = filter(None, re.split(r'(["%])', re.sub(r"[\r\n]+", " ", word)))
    return "".join(escaped.get(part) or _quoted(part) for part in parts) or '""'


def _quoted(text: str) -> str:
    """Backslashes are doubled where they would otherwise escape the closing quote."""
    return '"' + re.sub(r"(\\+)$", r"\1\1", text) + '"'
