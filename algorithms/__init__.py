"""Processing adapters: each declares its parameters, calls one job and returns its outputs."""

from __future__ import annotations

from importlib import import_module
from pkgutil import walk_packages

from .common.base import Algorithm


def algorithm_classes() -> list[type[Algorithm]]:
    """Every class with an id in this folder and those below it."""
    modules = [import_module(found.name) for found in walk_packages(__path__, f"{__name__}.")]
    return [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type) and member.__module__ == module.__name__
        if issubclass(member, Algorithm) and member.ID
    ]
