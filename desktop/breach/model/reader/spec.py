"""What a reader is, apart from its weights."""

from dataclasses import dataclass

from breach.errors import InputError
from breach.model.spec import MAX_HEADS, MAX_HIDDEN, MAX_LAYERS, MAX_WIDTH, check_range

LABELS = ("safe", "vulnerable")
NOT_A_SCANNER = "This is a teaching model, not a security scanner."
MAX_VOCABULARY, MAX_SLOTS = 65_536, 512  # the limits of reader_api.h


@dataclass(frozen=True)
class ReaderSpec:
    vocabulary: int = 50_265
    slots: int = 256  # the most tokens that it reads
    width: int = 128
    heads: int = 1
    hidden: int = 512
    encoder_layers: int = 4

    @property
    def labels(self) -> tuple[str, ...]:
        return LABELS

    @property
    def head_size(self) -> int:
        return self.width // self.heads

    def check(self) -> None:
        check_range("The number of tokens in the vocabulary", self.vocabulary, 1, MAX_VOCABULARY)
        check_range("The number of positions", self.slots, 1, MAX_SLOTS)
        check_range("The width", self.width, 1, MAX_WIDTH)
        check_range("The number of heads", self.heads, 1, MAX_HEADS)
        check_range("The feed-forward width", self.hidden, 1, MAX_HIDDEN)
        check_range("The number of layers", self.encoder_layers, 1, MAX_LAYERS)
        if self.width % self.heads:
            raise InputError(f"{self.heads} heads cannot share a width of {self.width} equally.")
