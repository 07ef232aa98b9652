"""The book, in the side panel."""

from breach.window.book.bookmark import Bookmark
from breach.window.parts import Parts

__all__ = ["Bookmark", "install"]


def install(parts: Parts) -> Bookmark:
    """Adds its page and its menu items, and returns the `Bookmark` that a presenter shares with it."""
    return Bookmark(parts.session)
