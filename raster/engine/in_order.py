"""Work done on threads, with its results in order and only a few of them in memory."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, Future, wait
from typing import TypeVar

from .run import Run

Item = TypeVar("Item")
Result = TypeVar("Result")

_CANCEL_POLL_SECONDS = 0.1


def in_order(
    pool: Executor, task: Callable[[Item], Result], todo: Sequence[Item], in_flight: int, run: Run
) -> Generator[Result, None, None]:
    """Moves the progress through the run's current stage. Close it if it is not used up."""
    pending: deque[Future[Result]] = deque()
    try:
        for index in range(len(todo)):
            for item in todo[index + len(pending) : index + in_flight]:
                pending.append(pool.submit(task, item))
            run.progress(index / len(todo))
            while not wait([pending[0]], _CANCEL_POLL_SECONDS).done:
                run.check_cancelled()
            yield pending.popleft().result()
    finally:
        wait([future for future in pending if not future.cancel()])
    run.progress(1)
