"""What a model is, apart from its weights."""

from dataclasses import dataclass
from typing import Literal

PAD, BOS, EOS = 0, 1, 2
FIRST_CODE = 3
DEFAULT_TOKENS = ("PAD", "BOS", "EOS", "1C", "55", "7A", "BD", "E9", "FF", "3F", "A0", "C4", "2B", "8E", "D6")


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
