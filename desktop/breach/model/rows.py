"""Rows of codes: reading them as people type them, and making them up."""

import random
import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

from breach.errors import InputError
from breach.model.spec import FIRST_CODE, MAX_ROW, Spec

if TYPE_CHECKING:
    from numpy.random import Generator

__all__ = ["MAX_ROW", "format_row", "parse_row", "random_row", "token_ids"]

MAX_TEXT = 10_000
CODES_LISTED = 20
LISTING = re.compile(r"""[\s,;、\[\](){}"'‘’“”`\ufeff\u200b]+""")
JOINING = re.compile(r"[-–—_.:/|>→]+|0x|\\x", re.IGNORECASE)


def parse_row(text: str, spec: Spec) -> tuple[str, ...]:
    """`1C 55`, `1c,55`, `1C55`, `0x1C 0x55` and `[1C, 55]` are all the same row."""
    if len(text) > MAX_TEXT:
        raise InputError(f"That is too long for a row, which holds at most {MAX_ROW} codes.")
    codes = Codes(spec)
    if spec.split == "characters":
        text = text.strip("\r\n\ufeff" if " " in spec.codes else None).lstrip("\ufeff")
        pieces = [c for c in unicodedata.normalize("NFC", text) if c in codes.exact or not c.isspace()]
        return checked([codes.find(piece) or piece for piece in pieces], spec)
    return checked([code for word in text.split() for code in codes.read(word)], spec)


class Codes:
    """Finds a model's codes in loosely written text. What it cannot place, it leaves as it is."""

    def __init__(self, spec: Spec) -> None:
        self.exact = set(spec.codes)
        self.folded: dict[str, str | None] = {}
        for code in spec.codes:
            # Two codes that differ only in case must be typed exactly.
            self.folded[fold(code)] = None if fold(code) in self.folded else code
        sizes = {len(code) for code in spec.codes}
        self.size = sizes.pop() if len(sizes) == 1 else None

    def find(self, piece: str) -> str | None:
        return piece if piece in self.exact else self.folded.get(fold(piece))

    def read(self, word: str, separators: tuple[re.Pattern[str], ...] = (LISTING, JOINING)) -> list[str]:
        if code := self.find(word):
            return [code]
        if separators:
            pieces = separators[0].split(unicodedata.normalize("NFKC", word))
            return [code for piece in pieces if piece for code in self.read(piece, separators[1:])]
        # Codes that are run together can be told apart only if all are of one length.
        if self.size and len(word) % self.size == 0:
            chunks = [word[at : at + self.size] for at in range(0, len(word), self.size)]
            if any(map(self.find, chunks)):
                return [self.find(chunk) or chunk for chunk in chunks]
        return [word]


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def checked(row: Sequence[str], spec: Spec) -> tuple[str, ...]:
    if not row:
        raise InputError(f"The row is empty. Give some codes, such as {format_row(spec.codes[:3], spec)}.")
    for slot, code in enumerate(row):
        if code not in spec.codes:
            listed = " ".join(spec.codes[:CODES_LISTED])
            more = f" and {len(spec.codes) - CODES_LISTED} more" if len(spec.codes) > CODES_LISTED else ""
            shown = "".join(c if c.isprintable() else "?" for c in str(code)[:40])
            raise InputError(f'"{shown}" is not a code (slot {slot}). The codes are {listed}{more}.')
    if len(row) > MAX_ROW:
        raise InputError(f"The row has {len(row)} codes, and the limit is {MAX_ROW}.")
    return tuple(row)


def token_ids(row: str | Sequence[str], spec: Spec) -> tuple[int, ...]:
    codes = parse_row(row, spec) if isinstance(row, str) else checked(row, spec)
    return tuple(spec.tokens.index(code, FIRST_CODE) for code in codes)


def format_row(row: Sequence[str], spec: Spec) -> str:
    return ("" if spec.split == "characters" else " ").join(row)


def random_row(spec: Spec, rng: "Generator | random.Random", length: int | None = None) -> tuple[str, ...]:
    """By default of a length that the model was trained on."""

    def below(count: int) -> int:
        return int(rng.random() * count)

    if length is None:
        shortest, longest = spec.lengths or (2, 8)
        length = shortest + below(longest - shortest + 1)
    return checked([spec.codes[below(len(spec.codes))] for _ in range(length)], spec)
