"""Slow measurements, off the window's thread. Only the latest request counts."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer

Result = TypeVar("Result")
QUIET_MILLISECONDS = 150  # a burst of requests starts no work until it has ended


class Measurer(QObject, Generic[Result]):
    def __init__(self, parent: QObject, then: Callable[[Future[Result]], object]) -> None:
        super().__init__(parent)
        self._then = then
        self._waiting: Callable[[], Result] | None = None
        self._running: Future[Result] | None = None
        self.busy = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._look)

    def request(self, work: Callable[[], Result]) -> None:
        self._waiting, self.busy = work, True
        self._timer.start(QUIET_MILLISECONDS)

    def cancel(self) -> None:
        self._waiting, self.busy = None, False

    def _look(self) -> None:
        if self._running and not self._running.done():
            self._timer.start(30)
            return
        finished, self._running = self._running, None
        if self._waiting:
            self._running, work, self._waiting = Future(), self._waiting, None
            # A daemon, so that closing the window never waits for a big model's measurement.
            threading.Thread(target=_work_out, args=(work, self._running), daemon=True).start()
            self._timer.start(30)
        elif finished and self.busy:
            self.busy = False
            self._then(finished)


def _work_out(work: Callable[[], Result], outcome: Future[Result]) -> None:
    try:
        outcome.set_result(work())
    except Exception as error:  # raised again on the window's thread, by `result`
        outcome.set_exception(error)
