"""Opening and saving models, and asking before a trained one is lost."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMessageBox

from breach.errors import BreachError
from breach.model.model import load
from breach.window.parts import Parts
from breach.window.settings import Settings
from breach.window.training.coach import Coach

MOST_RECENT = 8
FILTER = "Weights (*.safetensors);;All files (*)"


class ModelFiles(QObject):
    def __init__(self, parts: Parts, coach: Coach, settings: Settings) -> None:
        super().__init__(parts.window)
        self._window, self._session, self._coach, self._settings = (
            parts.window,
            parts.session,
            coach,
            settings,
        )
        parts.menus.add("Model", "&Open a model…", self._ask_to_open, "Ctrl+O")
        self._recent_menu = parts.menus["Model"].addMenu("Open r&ecent")
        self._recent_menu.aboutToShow.connect(self._list_recent)
        parts.menus.add("Model", "&Save this model…", self._ask_to_save, "Ctrl+S")
        parts.menus.add("Model", "&Back to the shipped model", partial(self.open, None))

    @property
    def recent(self) -> list[Path]:
        stored: list[object] = self._settings.get("recent_models", [])
        return [Path(name) for name in stored if isinstance(name, str)]

    def open(self, path: Path | None) -> None:
        try:
            model = load(path)
        except BreachError as error:
            self._session.refused.emit(str(error))
            return
        if self.may_discard() and self._session.use_model(model):
            self._coach.put_away()
            self._remember(path, f"Opened {path or 'the shipped model'}.")

    def save(self, path: Path) -> bool:
        try:
            self._session.model.save(path)
        except BreachError as error:
            self._session.refused.emit(str(error))
            return False
        if self._coach.trainer:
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

    def _folder(self) -> Path:
        return self.recent[0].parent if self.recent else Path.cwd()

    def _ask_to_open(self) -> None:
        if name := QFileDialog.getOpenFileName(self._window, "Open a model", str(self._folder()), FILTER)[0]:
            self.open(Path(name))

    def _ask_to_save(self) -> bool:
        self._coach.pause()
        suggested = self._folder() / f"my-{self._session.model.spec.task or 'model'}.safetensors"
        name = QFileDialog.getSaveFileName(
            self._window, "Save the model on the deck", str(suggested), FILTER
        )[0]
        return bool(name) and self.save(Path(name))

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
