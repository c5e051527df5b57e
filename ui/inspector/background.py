"""Work that must not freeze QGIS."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...core.errors import Cancelled, PcaError
from ...raster.engine.run import Feedback, Run


class _Ticket(Feedback):
    def __init__(self, receive: Callable[[Any], None]) -> None:
        self.receive = receive
        self.void = threading.Event()

    def cancelled(self) -> bool:
        return self.void.is_set()


class Lane(QObject):
    """Does one piece of work at a time on its own thread. New work cancels the old."""

    failed = pyqtSignal(str)
    _arrived = pyqtSignal()

    def __init__(self, parent: QObject, threads: int = 0) -> None:
        super().__init__(parent)
        self._threads = threads
        self._pool = ThreadPoolExecutor(1, "raster-pca-inspector")
        self._results: SimpleQueue[tuple[_Ticket, Any]] = SimpleQueue()
        self._ticket = _Ticket(lambda _: None)
        self._future: Future[None] | None = None
        self._arrived.connect(self._deliver)

    @property
    def busy(self) -> bool:
        return bool(self._future and not self._future.done()) or not self._results.empty()

    def start(
        self,
        work: Callable[[Run], Iterable[Any]],
        receive: Callable[[Any], None] = lambda _: None,
        patience: float = 0,
    ) -> None:
        """`receive` gets what `work` yields, on this thread; at once if it is within `patience`."""
        self.cancel()
        self._ticket = _Ticket(receive)
        self._future = self._pool.submit(self._do, work, self._ticket)
        if patience:
            wait([self._future], patience)
            self._deliver()

    def cancel(self) -> None:
        self._ticket.void.set()

    def finish(self) -> None:
        """Cancel, and wait until the work has let go of its files."""
        self.cancel()
        if self._future:
            wait([self._future])

    def _do(self, work: Callable[[Run], Iterable[Any]], ticket: _Ticket) -> None:
        run = Run(ticket, self._threads)
        try:
            run.check_cancelled()
            for result in work(run):
                self._post(ticket, result)
                run.check_cancelled()
        except Cancelled:
            pass
        except Exception as error:  # raised again on the main thread, unless it is for the user
            self._post(ticket, error)

    def _post(self, ticket: _Ticket, result: Any) -> None:
        self._results.put((ticket, result))
        with suppress(RuntimeError):  # the dock is gone
            self._arrived.emit()

    def _deliver(self) -> None:
        while not self._results.empty():
            ticket, result = self._results.get()
            if ticket.cancelled():
                continue
            if isinstance(result, PcaError):
                self.failed.emit(str(result))
            elif isinstance(result, Exception):
                raise result
            else:
                ticket.receive(result)
