"""Training in the window, and the Model menu."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QWidget

from breach.window.parts import Parts
from breach.window.settings import Settings
from breach.window.training.coach import Coach
from breach.window.training.demonstrations import Demonstrations
from breach.window.training.model_files import ModelFiles

if TYPE_CHECKING:
    from breach.window.training.panel import TrainingPanel


def install(parts: Parts, settings: Settings) -> tuple[Coach, ModelFiles]:
    coach = Coach(parts.session, parts.window)
    Demonstrations(parts.session, parts.window)

    def make_page() -> QWidget:
        from breach.window.training.panel import TrainingPanel  # pyqtgraph takes a while to load

        return TrainingPanel(coach, parts.session)

    def use_pairs(path: Path) -> None:
        cast("TrainingPanel", parts.side_panel.open(page)).form.use_pairs(path)

    page = parts.side_panel.add_page("Train", make_page, "Ctrl+Shift+G")
    parts.openers.update(dict.fromkeys((".csv", ".tsv"), use_pairs))
    for text, action, key in (
        ("&Train or pause", coach.toggle, "Ctrl+G"),
        ("One ste&p", coach.step_once, "Ctrl+J"),
        ("One step in slow &motion", coach.step_slowly, "Ctrl+Shift+J"),
        ("&Reset training", coach.reset, ""),
    ):
        added = parts.menus.add("Model", text, action, *filter(None, [key]))
        added.triggered.connect(lambda: parts.side_panel.open(page))
    parts.menus["Model"].addSeparator()
    files = ModelFiles(parts, coach, settings)
    coach.may_discard = files.may_discard
    return coach, files
