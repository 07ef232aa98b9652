"""Long work on another thread, with progress and a way to cancel, while the window stays alive."""

from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar, QPushButton, QVBoxLayout, QWidget

from breach.errors import BreachError
from breach.window.widgets import named, plain_label, side_by_side, tell

Result = TypeVar("Result")


class Errand(QDialog, Generic[Result]):
    """`work` is handed a function to report (done, total) to, which raises once the user cancels."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        work: Callable[[Callable[[int, int], None]], Result],
        then: Callable[[Result], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._owner, self._then = parent, then
        self._cancelled, self._progress = False, (0, 0)
        self._bar = named(QProgressBar(), "Progress")
        self._bar.setMinimumWidth(320)
        cancel = QPushButton("Cancel", autoDefault=False)
        cancel.clicked.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(title))
        layout.addLayout(side_by_side(self._bar, cancel))
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)

        self._thread = ThreadPoolExecutor(1)
        self._outcome = self._thread.submit(work, self._report)
        self._watch = QTimer(self, interval=80)
        self._watch.timeout.connect(self._look)
        self._watch.start()
        if application := QApplication.instance():
            application.aboutToQuit.connect(self.stop)
        self.show()

    def reject(self) -> None:
        self._cancelled = True
        self.hide()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.reject()

    def stop(self) -> None:
        """Cancels, and waits until the work has tidied up."""
        self.reject()
        self._thread.shutdown()

    def _report(self, done: int, total: int) -> None:
        if self._cancelled:
            raise CancelledError
        self._progress = done, total

    def _look(self) -> None:
        done, total = self._progress
        self._bar.setMaximum(total)
        self._bar.setValue(done)
        if not self._outcome.done():
            return
        self._watch.stop()
        self._thread.shutdown()
        self.hide()
        self.deleteLater()
        try:
            self._then(self._outcome.result())
        except CancelledError:
            pass
        except BreachError as error:
            tell(self._owner, self.windowTitle(), str(error))
