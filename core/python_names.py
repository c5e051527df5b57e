"""Errors name Processing's parameters. A Python caller needs the argument's name."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from typing import Any, TypeVar

from .errors import PcaError

Job = TypeVar("Job", bound=Callable[..., Any])

# Capitals that stand alone: not part of a file's name, nor of a user's text in quotes.
_PARAMETER = re.compile(r""""[^"]*"|(?<![\w./\\-])([A-Z][A-Z_]+)(?![\w/\\-]|=[A-Z0-9]|\.\w)""")
_RENAMED = {"OUTPUT": "outputs", "NDVI_MIN": "ndvi", "NDVI_MAX": "ndvi"}
_ALSO_WORDS = ("NDVI",)


def with_python_names(job: Job, bundles: Sequence[type]) -> Job:
    """`bundles` are the dataclasses whose fields are arguments too, such as `Imagery`."""
    own = list(inspect.signature(job).parameters)
    held = [field.name for bundle in bundles for field in fields(bundle)]
    names = {name.upper(): name for name in (*held, *own)} | _RENAMED | {"INPUT": own[0]}

    def renamed(found: re.Match[str]) -> str:
        return found[0] if found[0] in _ALSO_WORDS else names.get(found[1], found[0])

    @wraps(job)
    def called(*arguments: Any, **keywords: Any) -> Any:
        try:
            return job(*arguments, **keywords)
        except PcaError as error:
            error.args = (_PARAMETER.sub(renamed, str(error)),)
            raise

    return called  # type: ignore[return-value]
