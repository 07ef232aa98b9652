"""The book, in the side panel."""

from breach.window.book.bookmark import Bookmark
from breach.window.book.lesson_files import LessonFiles
from breach.window.book.panel import BookPanel
from breach.window.parts import Parts

__all__ = ["Bookmark", "install"]


def install(parts: Parts) -> Bookmark:
    """Adds its page and its menu items, and returns the `Bookmark` that a presenter shares with it."""
    bookmark, side = Bookmark(parts.session), parts.side_panel
    page = side.add_page("Book", lambda: BookPanel(parts.session, bookmark), "Ctrl+1")
    files = LessonFiles(parts, bookmark, lambda: side.open(page))
    parts.openers.update(dict.fromkeys((".md", ".markdown"), files.open))
    side.unfold(True)
    return bookmark
