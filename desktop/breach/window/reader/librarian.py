"""Gets a reader ready while the window stays alive: the usual one on first use, or one from a file."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from breach.window.background import Errand
from breach.window.session import Session

if TYPE_CHECKING:
    from breach.scene.reader.subject import ReaderExhibit

Report = Callable[[int, int], None]


class Librarian(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self.errand: Errand[ReaderExhibit] | None = None
        self._then: Callable[[], object] = lambda: None
        session.reader_wanted.connect(self._fetch)

    def open(self, path: Path, then: Callable[[], object]) -> None:
        self._start(f"Opening {path.name}", path, then)

    def _fetch(self, then: Callable[[], object]) -> None:
        """Asked again while it works, it does the later thing when it is done."""
        if self.errand and self.errand.isVisible():
            self._then = then
        else:
            self._start("Getting the reader ready. Its first use fetches a tokenizer and trains.", None, then)

    def _start(self, title: str, path: Path | None, then: Callable[[], object]) -> None:
        def arrive(exhibit: "ReaderExhibit") -> None:
            if self._session.use_reader(exhibit):
                self._then()

        def forget() -> None:
            self.errand = None if self.errand is errand else self.errand

        if self.errand:
            self.errand.reject()
        self._then = then
        errand = self.errand = Errand(self._window, title, lambda report: _ready(path, report), arrive)
        errand.setWindowTitle("The reader")
        errand.destroyed.connect(forget)


def _ready(path: Path | None, report: Report) -> "ReaderExhibit":
    from breach.model.reader.first_use import ready_reader
    from breach.model.reader.model import load
    from breach.scene.reader.subject import ReaderExhibit, map_of

    reader = load(path) if path else ready_reader(progress=lambda share: report(int(100 * share), 100))
    map_of(reader)  # now, and not in the middle of a talk
    report(1, 1)  # raises if the user has cancelled meanwhile
    return ReaderExhibit.of(reader)
