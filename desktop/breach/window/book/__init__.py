"""The book, in the side panel."""

from breach.window.parts import Parts


def install(parts: Parts) -> None:
    """Adds its page and its menu items."""
