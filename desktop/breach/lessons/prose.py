"""A lesson's Markdown as HTML that loads nothing: no images, no links, and its own HTML as plain text."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


def to_html(markdown: str) -> str:
    html: str = _reader().render(markdown)
    return html


def escaped(text: str) -> str:
    """Markdown that reads as this very text."""
    return re.sub(r"[\\`*_\[\]<>&|#~]", r"\\\g<0>", text)


@cache
def _reader() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    reader = MarkdownIt("commonmark", {"html": False})
    return reader.enable("table").disable(["image", "link", "autolink", "reference"])
