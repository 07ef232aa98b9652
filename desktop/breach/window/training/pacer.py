"""Runs a trainer on its own thread, at a pace that a person can watch."""

import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import Protocol

from PySide6.QtCore import QCoreApplication, QObject, QTimer, Signal

from breach.errors import BreachError

FULL_SPEED = math.inf
# One stretch of steps takes at most this long, so that a pause is felt at once.
STRETCH = 0.04
SHOW_EVERY = 50  # milliseconds


class Learner(Protocol):
    @property
    def step(self) -> int: ...
    @property
    def done(self) -> bool: ...
    def advance(self, steps: int) -> None: ...


class Pacer(QObject):
    advanced = Signal()
    finished = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pace = 150.0  # steps a second
        self.seconds_a_step = 0.0  # as measured, waiting included
        self._stop = Event()
        self._thread = ThreadPoolExecutor(1)
        self._work: Future[None] | None = None
        # Started afresh after each redraw, so that a slow one leaves time for keys and clicks.
        self._timer = QTimer(self, singleShot=True, interval=SHOW_EVERY)
        self._timer.timeout.connect(self._look)
        self.destroyed.connect(self._stop.set)
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self.stop)

    @property
    def running(self) -> bool:
        return self._work is not None

    def start(self, trainer: Learner) -> None:
        self.stop()
        self._stop.clear()
        self._work = self._thread.submit(self._train, trainer)
        self._timer.start()

    def stop(self) -> None:
        self._stop.set()
        self._timer.stop()
        if self._work:
            self._work.exception()
            self._work = None

    def _train(self, trainer: Learner) -> None:
        steps, first, began = 1, trainer.step, time.monotonic()
        while not (trainer.done or self._stop.is_set()):
            started = time.monotonic()
            trainer.advance(steps)
            took = max(time.monotonic() - started, 1e-6)
            self._stop.wait(max(steps / self.pace - took, 0))
            self.seconds_a_step = (time.monotonic() - began) / (trainer.step - first)
            steps = max(int(min(self.pace, steps / took) * STRETCH), 1)

    def _look(self) -> None:
        work = self._work
        if work and not work.done():
            self.advanced.emit()
            self._timer.start()
        elif work:
            self._work = None
            try:
                work.result()
            except BreachError as error:
                self.failed.emit(str(error))
            else:
                self.finished.emit()
