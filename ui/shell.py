"""Command lines that can be pasted into this system's shell."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence


def command_line(words: Sequence[str], windows: bool = os.name == "nt") -> str:
    """For cmd.exe on Windows, which the OSGeo4W Shell is. Elsewhere for sh, bash and zsh."""
    if not windows:
        return shlex.join(words)
    # To cmd.exe every quote counts, even an escaped one, so a word may be partly outside them.
    parts = " ".join(map(_quoted, words)).split('"')
    parts[::2] = [re.sub(r"[&|<>^()]", r"^\g<0>", outside) for outside in parts[::2]]
    return '"'.join(parts)


def _quoted(word: str) -> str:
    """As a Windows program reads its arguments. None can hold a line break."""
    if re.fullmatch(r"[\w:=./\\+-]+", word):
        return word

    def escaped(found: re.Match) -> str:
        # Quotes around a % keep it from beginning the name of a variable.
        backslashes, mark = found.groups()
        return 2 * backslashes + {'"': '\\"', "": ""}.get(mark, f'"{mark}"')

    return '"' + re.sub(r'(\\*)("|%+|$)', escaped, re.sub(r"[\r\n]+", " ", word)) + '"'
