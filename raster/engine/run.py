"""One run of a job: its log, its progress, its cancelling, and its scratch and unfinished files."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Sequence
from itertools import accumulate

from ...core.errors import Cancelled, PcaError
from ..write.staging import Staging
from .spool import Spool

_MOST_THREADS = 8
_JOB_SHARE = 0.95  # of the progress that is left, since a report or another job may follow
_log = logging.getLogger("raster_pca")


class Feedback:
    """Writes to the `raster_pca` logger. Override it to show progress or to cancel."""

    def info(self, message: str) -> None:
        _log.info(message)

    def warn(self, message: str) -> None:
        _log.warning(message)

    def table(self, lines: Sequence[str]) -> None:
        """Lines whose columns are aligned with spaces."""
        for line in lines:
            self.info(line)

    def progress(self, fraction: float) -> None:
        """Called with a value that rises from 0 to 1."""

    def cancelled(self) -> bool:
        return False


class Run:
    """Used in a `with` statement: outputs appear at its end, all of them or none.

    Jobs enter the run that they are given, so only the outermost `with` publishes.
    """

    def __init__(
        self, feedback: Feedback | None = None, threads: int = 0, command: str = ""
    ) -> None:
        self.feedback = feedback or Feedback()
        self.threads = threads or min(_cores(), _MOST_THREADS)
        self.command = command
        self.files = Staging()
        self.spool = Spool()
        self.done = 0.0
        self._stage: tuple[float, float] | None = None  # where in the progress it starts and ends
        self._outer_stages: list[tuple[float, float] | None] = []  # one per open `with`

    def __enter__(self) -> Run:
        self._outer_stages.append(self._stage)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, _trace: object) -> None:
        self._stage = self._outer_stages.pop()
        self.spool.reset()  # no job needs what another has kept
        if self._outer_stages:
            return
        files, self.files = self.files, Staging()
        try:
            if kind is None:
                self._advance(1)
                files.commit()
        finally:
            files.clean_up()
            self.done = 0.0
        if isinstance(error, MemoryError):
            raise PcaError("Out of memory: close other programs or use fewer BANDS.") from error
        if isinstance(error, ModuleNotFoundError) and (error.name or "").startswith("scipy"):
            raise PcaError("This method needs scipy, which this QGIS lacks: install it.") from error

    def stages(self, **weights: float) -> Callable[[str], None]:
        """Share out the job, or the rest of its current stage, among stages of these weights.

        Returns the function that begins a stage by name. Until then, nothing moves the progress.
        """
        start = self.done
        end = self._stage[1] if self._stage else start + _JOB_SHARE * (1 - start)
        unit = (end - start) / sum(weights.values())
        edges = [start + unit * before for before in accumulate(weights.values(), initial=0)]
        spans = dict(zip(weights, zip(edges, edges[1:])))
        self._stage = None

        def begin(name: str) -> None:
            self._stage = spans[name]
            self.progress(0)

        return begin

    def progress(self, share: float) -> None:
        """Report the share of the current stage that is done, and stop if cancelled."""
        start, end = self._stage or (0, 0)
        self._advance(start + (end - start) * share)

    def check_cancelled(self) -> None:
        if self.feedback.cancelled():
            raise Cancelled

    def _advance(self, fraction: float) -> None:
        self.check_cancelled()
        if fraction > self.done:
            self.done = fraction
            self.feedback.progress(fraction)


def _cores() -> int:
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(allowed) or os.cpu_count() or 1
