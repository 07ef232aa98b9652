"""What the window offers to the features that plug into it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QMainWindow

from breach.window.deck_view import DeckView
from breach.window.menus import Menus
from breach.window.session import Session
from breach.window.side_panel import SidePanel


@dataclass(frozen=True)
class Parts:
    window: QMainWindow
    session: Session
    menus: Menus
    deck: DeckView
    side_panel: SidePanel
    openers: dict[str, Callable[[Path], object]]  # for a dropped file, by its suffix
