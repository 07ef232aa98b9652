"""What a model is, apart from its weights."""

from dataclasses import dataclass
from typing import Literal

from breach.errors import InputError

PAD, BOS, EOS = 0, 1, 2
FIRST_CODE = 3
DEFAULT_TOKENS = ("PAD", "BOS", "EOS", "1C", "55", "7A", "BD", "E9", "FF", "3F", "A0", "C4", "2B", "8E", "D6")

# The limits of breach.h.
MAX_ROW = 32
MAX_STEPS = 64
MAX_CODES = 1000
MAX_WIDTH, MAX_HEADS, MAX_HIDDEN, MAX_LAYERS = 256, 16, 1024, 6

DEFAULT_STEPS = MAX_ROW + 1
MAX_TOKEN_LENGTH = 100


def check_range(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{what} must be from {low:,} to {high:,}, not {value:,}.")


def parse_lengths(text: str) -> tuple[int, int]:
    """`2-8`, or `5` for one length."""
    parts = text.replace("–", "-").replace("..", "-").split("-")
    if len(parts) > 2 or not all(part.strip().isdecimal() and len(part) < 10 for part in parts):
        raise InputError(f'"{text[:40]}" is not a range of lengths. Write it like 2-8.')
    return int(parts[0]), int(parts[-1])


@dataclass(frozen=True)
class Spec:
    """The defaults describe the model that ships."""

    tokens: tuple[str, ...] = DEFAULT_TOKENS
    width: int = 32
    heads: int = 4
    hidden: int = 64
    encoder_layers: int = 2
    decoder_layers: int = 2
    positions: Literal["sinusoid", "none"] = "sinusoid"
    mask: Literal["causal", "none"] = "causal"
    task: str | None = "mirror"  # with no task, nothing is marked right or wrong
    lengths: tuple[int, int] | None = (2, 8)  # the shortest and longest row seen in training
    split: Literal["words", "characters"] = "words"

    @property
    def codes(self) -> tuple[str, ...]:
        """The tokens that a row may hold."""
        return self.tokens[FIRST_CODE:]

    @property
    def head_size(self) -> int:
        return self.width // self.heads

    def trained_on(self, length: int) -> bool:
        return self.lengths is None or self.lengths[0] <= length <= self.lengths[1]

    def check(self) -> None:
        """Raises InputError unless such a model can be built."""
        check_range("The number of codes", len(self.codes), 1, MAX_CODES)
        check_range("The width", self.width, 2, MAX_WIDTH)
        check_range("The number of heads", self.heads, 1, MAX_HEADS)
        check_range("The feed-forward width", self.hidden, 1, MAX_HIDDEN)
        check_range("The number of encoder layers", self.encoder_layers, 1, MAX_LAYERS)
        check_range("The number of decoder layers", self.decoder_layers, 1, MAX_LAYERS)
        if self.width % self.heads:
            fitting = ", ".join(str(n) for n in range(1, MAX_HEADS + 1) if self.width % n == 0)
            raise InputError(
                f"{self.heads} heads do not divide a width of {self.width}. These counts do: {fitting}."
            )
        if self.lengths is not None:
            check_range("The shortest trained length", self.lengths[0], 1, MAX_ROW)
            check_range("The longest trained length", self.lengths[1], self.lengths[0], MAX_ROW)
        seen = set()
        for token in self.tokens:
            check_range("The length of a token", len(token), 1, MAX_TOKEN_LENGTH)
            if token in seen:
                raise InputError(f'The token "{token}" is listed twice.')
            seen.add(token)
