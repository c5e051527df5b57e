"""The report of a saved model or another program's table, and of its comparison."""

from __future__ import annotations

from ....jobs.contributions import Contributions
from ..page import Page
from .comparison import comparison_section, table_page
from .model import model_page


def contributions_page(found: Contributions) -> Page:
    extra = [comparison_section(found.comparison)] if found.comparison else []
    return model_page(found.model, extra=extra) if found.model else table_page(found.table, extra)
