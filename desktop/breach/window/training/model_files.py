"""Opening and saving models, and asking before a trained one is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMessageBox

from breach.errors import BreachError
from breach.model.model import load
from breach.model.weights_file import opened
from breach.window.parts import Parts
from breach.window.settings import Settings
from breach.window.training.coach import Coach

MOST_RECENT = 8
FILTER = "Weights (*.safetensors);;All files (*)"


def is_reader(path: Path) -> bool:
    with opened(path) as (_, metadata, _):
        return metadata.get("kind") == "classifier"


class ModelFiles(QObject):
    def __init__(self, parts: Parts, coach: Coach, settings: Settings) -> None:
        super().__init__(parts.window)
        self._window, self._session, self._coach, self._settings = (
            parts.window,
            parts.session,
            coach,
            settings,
        )
        # The window supplies this: it opens a reader's weights, and then does the second thing.
        self.open_reader: Callable[[Path, Callable[[], object]], None] = lambda path, then: None
        parts.menus.add("Model", "&Open a model…", self._ask_to_open, "Ctrl+O")
        self._recent_menu = parts.menus["Model"].addMenu("Open r&ecent")
        self._recent_menu.aboutToShow.connect(self._list_recent)
        parts.menus.add(
            "Model", "&Save this model…", lambda: self._ask_to_save(parts.session.on_reader), "Ctrl+S"
        )
        parts.menus.add("Model", "&Back to the shipped model", partial(self.open, None))

    @property
    def recent(self) -> list[Path]:
        stored: list[object] = self._settings.get("recent_models", [])
        return [Path(name) for name in stored if isinstance(name, str)]

    def open(self, path: Path | None) -> None:
        try:
            if path and is_reader(path):
                self.open_reader(path, partial(self._show_reader, path))
                return
            model = load(path)
        except BreachError as error:
            self._session.refused.emit(str(error))
            return
        if self.may_discard() and self._session.use_model(model):
            self._coach.put_away()
            self._remember(path, f"Opened {path or 'the shipped model'}.")

    def save(self, path: Path, reader: bool = False) -> bool:
        session = self._session
        try:
            (session.show.read.reader if reader else session.model).save(path)
        except BreachError as error:
            self._session.refused.emit(str(error))
            return False
        if self._coach.trainer and not reader:
            self._coach.saved_at = self._coach.trainer.step
        self._remember(path, f"Saved {path}.")
        return True

    def may_discard(self) -> bool:
        self._coach.pause()
        if not (self._coach.unsaved and self._coach.trainer):
            return True
        buttons = QMessageBox.StandardButton
        question = f"The model that you trained for {self._coach.trainer.step:,} steps is not saved."
        answer = QMessageBox.question(
            self._window,
            "Save the model?",
            question,
            buttons.Save | buttons.Discard | buttons.Cancel,
            buttons.Save,
        )
        return self._ask_to_save() if answer == buttons.Save else answer == buttons.Discard

    def _show_reader(self, path: Path) -> None:
        self._session.show_reader()
        self._remember(path, f"Opened {path} as the reader.")

    def _folder(self) -> Path:
        return self.recent[0].parent if self.recent else Path.cwd()

    def _ask_to_open(self) -> None:
        if name := QFileDialog.getOpenFileName(self._window, "Open a model", str(self._folder()), FILTER)[0]:
            self.open(Path(name))

    def _ask_to_save(self, reader: bool = False) -> bool:
        self._coach.pause()
        kind = "reader" if reader else self._session.model.spec.task or "model"
        suggested = self._folder() / f"my-{kind}.safetensors"
        name = QFileDialog.getSaveFileName(
            self._window, "Save the model on the deck", str(suggested), FILTER
        )[0]
        return bool(name) and self.save(Path(name), reader)

    def _remember(self, path: Path | None, news: str) -> None:
        self._window.setWindowTitle(f"{path.name} – Breach Protocol" if path else "Breach Protocol")
        self._session.told.emit(news)
        if path:
            recent = dict.fromkeys([path.absolute(), *self.recent])
            self._settings.set(recent_models=[str(each) for each in recent][:MOST_RECENT])

    def _list_recent(self) -> None:
        self._recent_menu.clear()
        for path in self.recent:
            self._recent_menu.addAction(str(path).replace("&", "&&")).triggered.connect(
                lambda _, path=path: self.open(path)
            )
        if not self.recent:
            self._recent_menu.addAction("Nothing yet").setEnabled(False)
