"""What the reader made of one snippet."""

from dataclasses import dataclass

import numpy as np

from breach.model.reader.spec import LABELS, ReaderSpec
from breach.model.reader.tokenizer import Tokens
from breach.model.trace import Floats, Stack


@dataclass(frozen=True, eq=False)
class Verdict:
    tokens: Tokens  # the snippet, each slot's text and span, and how much was read
    probs: Floats  # [label]

    @property
    def pick(self) -> int:
        return int(np.argmax(self.probs))

    @property
    def label(self) -> str:
        return LABELS[self.pick]


@dataclass(frozen=True, eq=False)
class Reading(Verdict):
    """A verdict with every number that led to it: the reader's Trace. Its arrays are read-only."""

    spec: ReaderSpec
    stacks: tuple[Stack, ...]  # just one
    mean: Floats  # [width], of encoder.norm.out over the slots
    logits: Floats  # [label]

    @property
    def encoder(self) -> Stack:
        return self.stacks[0]

    @property
    def input(self) -> list[str]:
        return [token.text for token in self.tokens.read]
