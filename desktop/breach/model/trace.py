"""Every number from one run of the native model. A Trace owns its arrays; they are read-only."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from breach.model.experiments import Experiments
from breach.model.spec import EOS, Spec

Number = TypeVar("Number", bound=np.generic)
Floats = NDArray[np.float32]


def frozen(array: NDArray[Number]) -> NDArray[Number]:
    array.flags.writeable = False
    return array


@dataclass(frozen=True, eq=False)
class Norm:
    mean: Floats  # [slot]
    spread: Floats  # [slot], sqrt(variance + epsilon)
    out: Floats  # [slot, width]


@dataclass(frozen=True, eq=False)
class Attention:
    """One attention block's run. A row is the slot that asks, a column the slot it reads."""

    norm: Norm  # of the slots that ask
    queries: Floats  # [query, width]
    keys: Floats  # [key, width]
    values: Floats  # [key, width]
    scores: Floats  # [head, query, key], before softmax; -1e9 where masked
    weights: Floats  # [head, query, key], each row sums to 1; all 0 in a head that is switched off
    mix: Floats  # [query, width], the heads joined
    out: Floats  # [query, width], what the block adds
    added: Floats  # [query, width], the block's input plus `out`


@dataclass(frozen=True, eq=False)
class FeedForward:
    norm: Norm
    wide: Floats  # [slot, hidden], before the activation
    active: Floats  # [slot, hidden], after it
    out: Floats  # [slot, width], what the block adds
    added: Floats  # [slot, width], the block's input plus `out`


@dataclass(frozen=True, eq=False)
class Layer:
    self_attention: Attention
    cross_attention: Attention | None  # in a decoder only
    feed_forward: FeedForward

    @property
    def out(self) -> Floats:
        return self.feed_forward.added


@dataclass(frozen=True, eq=False)
class Stack:
    ids: tuple[int, ...]  # the token that each slot holds
    table_rows: Floats  # [slot, width], already times sqrt(width)
    positions: Floats  # [slot, width]
    embedded: Floats  # [slot, width], their sum
    layers: tuple[Layer, ...]
    norm: Norm  # the last norm; the encoder's is the memory


@dataclass(frozen=True, eq=False)
class Trace:
    """Decoder slot `i` holds pick `i - 1` (BOS at first) and writes pick `i`.

    A slot's numbers are those of the step at which it wrote. Only in a model with no mask would
    later steps change them.
    """

    spec: Spec
    stacks: tuple[Stack, ...]
    logits: Floats  # [step, token]
    probs: Floats  # [step, token]
    picks: tuple[int, ...]  # one a step, EOS included
    answer: tuple[int, ...] | None  # the right picks, EOS included, if the model has a task
    experiments: Experiments  # those that were on
    chances: Floats  # [step, token], what each pick was drawn from: `probs`, unless sampling
    layer_probs: Floats  # [layer, step, token], the bars if the decoder stopped after that layer

    @property
    def encoder(self) -> Stack:
        return self.stacks[0]

    @property
    def decoder(self) -> Stack:
        return self.stacks[1]

    @property
    def memory(self) -> Floats:
        return self.encoder.norm.out

    @property
    def ended(self) -> bool:
        return self.picks[-1] == EOS

    @property
    def input(self) -> list[str]:
        return [self.spec.tokens[token] for token in self.encoder.ids]

    @property
    def output(self) -> list[str]:
        """The codes written, without EOS."""
        return [self.spec.tokens[token] for token in self.picks[: -1 if self.ended else None]]

    @property
    def layer_picks(self) -> list[list[int]]:
        """[layer][step]: what the decoder would pick if it stopped after that layer."""
        return [[int(token) for token in picks] for picks in self.layer_probs.argmax(-1)]

    @property
    def wrong_steps(self) -> tuple[int, ...]:
        if self.answer is None:
            return ()
        answer = self.answer
        return tuple(i for i, pick in enumerate(self.picks) if i >= len(answer) or pick != answer[i])
