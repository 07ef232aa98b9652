"""The Teach menu's files: opening a lesson, writing one's own, and the handout."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QFileDialog

from breach.errors import BreachError
from breach.lessons import SHIPPED, Lesson, append_step, copy_lesson, read_lesson
from breach.lessons.writing import append_press
from breach.render.offscreen import Surface
from breach.window.background import Errand
from breach.window.book.bookmark import Bookmark
from breach.window.parts import Parts
from breach.window.widgets import tell

MISFITS_LISTED = 6


class LessonFiles(QObject):
    def __init__(self, parts: Parts, bookmark: Bookmark, show_book: Callable[[], object]) -> None:
        super().__init__(parts.window)
        self._window, self._session, self._bookmark = parts.window, parts.session, bookmark
        self._show_book = show_book
        self.mine: Path | None = None  # the lesson that views are added to

        menus = parts.menus
        shipped = menus["Teach"].addMenu("&Lessons")
        for name, title in SHIPPED.items():
            menus.add(shipped, title, partial(self.open, name))
        menus.add(
            "Teach", "&Open a lesson…", lambda: self._choose("Open a lesson", self.open), "Ctrl+Shift+O"
        )
        menus.add("Teach", "&Read the lesson’s file again", self.reload)
        menus.add("Teach", "Back to the plain r&un", bookmark.leave)
        menus["Teach"].addSeparator()
        copy = partial(self._choose, "Save a copy of the book", self.copy, "my-lesson.md")
        menus.add("Teach", "Save a &copy of the book to edit…", copy)
        menus.add("Teach", "&Add this view to my lesson", self.add_view, "Ctrl+D")
        menus.add("Teach", "Add this view to a&nother lesson…", self._choose_mine)
        handout = partial(self._choose, "Export a handout", self.export_handout, "handout.pdf")
        menus.add("Teach", "Export a &handout…", handout)
        menus["Teach"].addSeparator()

    def open(self, path_or_name: str | Path, place: str = "") -> None:
        """`place` names the press to open at."""
        try:
            lesson = read_lesson(path_or_name)
        except BreachError as error:
            tell(self._window, "Open a lesson", str(error))
            return
        if lesson.needs_reader and self._session.awaits_reader(lambda: self.open(path_or_name, place)):
            return
        self.mine = self.mine if lesson.shipped_as else lesson.path
        self._take(lesson, place)
        self._show_book()
        if misfits := lesson.misfits(self._session.show)[:MISFITS_LISTED]:
            tell(self._window, "Some steps do not fit this model", "\n\n".join(misfits))

    def reload(self) -> None:
        lesson = self._bookmark.lesson
        self.open(lesson.shipped_as or lesson.path, lesson.presses[self._bookmark.press].name)

    def copy(self, path: Path) -> None:
        try:
            copy_lesson("book", path)
        except BreachError as error:
            tell(self._window, "Save a copy of the book", str(error))
            return
        self.mine = path
        self._session.told.emit(
            f"Saved {path}. Edit it in any text editor, then open it from the Teach menu."
        )

    def add_view(self, path: Path | None = None) -> None:
        session, bookmark = self._session, self._bookmark
        if not session.view.row:
            session.refused.emit("There is no view to add. Give a row first.")
            return
        if not (path := path or self.mine):
            self._choose_mine()
            return
        show = replace(session.show, view=session.view)  # the camera as it is now
        press = bookmark.lesson.presses[bookmark.press] if bookmark.following else None
        try:
            lesson = (
                append_press(path, show, press)
                if press
                else append_step(path, show, session.player.beat.name)
            )
        except BreachError as error:
            tell(self._window, "Add this view to my lesson", str(error))
            return
        self.mine = path
        if press and bookmark.lesson.path == path:
            self._take(lesson, press.name)
        session.told.emit(f"Added “{lesson.presses[-1].title}” to {path.name}.")

    def export_handout(self, path: Path) -> Errand[Path]:
        from breach.export.handout import write_handout

        work = partial(write_handout, path, self._bookmark.lesson, self._session.show, Surface())
        return Errand(
            self._window, f"Exporting {path.name}", work, lambda _: self._session.told.emit(f"Saved {path}")
        )

    def _take(self, lesson: Lesson, place: str) -> None:
        names = [press.name for press in lesson.presses]
        self._bookmark.open(lesson, names.index(place) if place in names else 0)

    def _choose_mine(self) -> None:
        self._session.player.pause()
        chooser = self._choose(
            "Choose a lesson to add to, or name a new one", self.add_view, "my-lesson.md", True
        )
        chooser.setLabelText(QFileDialog.DialogLabel.Accept, "Add")

    def _choose(
        self, title: str, then: Callable[[Path], object], save_as: str = "", adds: bool = False
    ) -> QFileDialog:
        chooser = QFileDialog(self._window, title, str(self.mine.parent if self.mine else Path.cwd()))
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setNameFilter(
            "PDF (*.pdf)" if save_as.endswith(".pdf") else "Lessons (*.md *.markdown *.txt)"
        )
        if save_as:
            chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            chooser.setOption(QFileDialog.Option.DontConfirmOverwrite, adds)
            chooser.setDefaultSuffix(Path(save_as).suffix)
            chooser.selectFile(save_as)
        else:
            chooser.setFileMode(QFileDialog.FileMode.ExistingFile)
        chooser.fileSelected.connect(lambda name: then(Path(name)))
        chooser.open()
        return chooser
