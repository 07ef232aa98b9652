"""The reader in the window: its page and its menu. Its code is imported when it is first used."""

from functools import partial

from PySide6.QtWidgets import QApplication, QWidget

from breach.window.parts import Parts
from breach.window.reader.librarian import Librarian


def install(parts: Parts) -> Librarian:
    session, menus, panel = parts.session, parts.menus, parts.side_panel
    librarian = Librarian(session, parts.window)

    def make_page() -> QWidget:
        from breach.window.reader.page import ReaderPage

        return ReaderPage(session)

    def paste() -> None:
        session.read_snippet(QApplication.clipboard().text())
        panel.open(page)

    page = panel.add_page("Reader", make_page, "Ctrl+Shift+R")
    menus["Model"].addSeparator()
    menu = menus["Model"].addMenu("The rea&der")
    menu.addAction(menus.actions["Reader"])
    menus.add(menu, "&Paste a snippet", paste, "Ctrl+Shift+V")
    menus.add(menu, "&Next token", partial(session.step_token, 1), "Ctrl+Right")
    menus.add(menu, "Pre&vious token", partial(session.step_token, -1), "Ctrl+Left")
    if session.on_reader:
        panel.open(page)
    return librarian
