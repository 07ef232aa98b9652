"""A reader with its weights, ready to run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from breach.errors import InputError
from breach.model.capture import read_stack
from breach.model.library import Library
from breach.model.reader import weights_file
from breach.model.reader.handle import ReaderHandle
from breach.model.reader.reading import Reading, Verdict
from breach.model.reader.spec import ReaderSpec
from breach.model.reader.tokenizer import Tokenizer, open_tokenizer
from breach.model.trace import Floats, frozen
from breach.model.weighted import Weighted


class Reader(Weighted[ReaderHandle]):
    def __init__(
        self, spec: ReaderSpec, tokenizer: Tokenizer, weights: Floats, native: Library | None = None
    ) -> None:
        super().__init__(weights, native)
        self.spec, self.tokenizer = spec, tokenizer

    def _new_handle(self) -> ReaderHandle:
        return ReaderHandle(self.spec, self.native)

    def table_rows(self, tokens: Sequence[int]) -> Floats:
        """[token, width]: these tokens' rows of the token table."""
        return self._weights[: self.spec.vocabulary * self.spec.width].reshape(-1, self.spec.width)[
            list(tokens)
        ]

    def run(self, snippet: str) -> Reading:
        tokens = self.tokenizer.tokens(snippet, self.spec.slots)
        with self.handle() as handle:
            handle.run(tokens.ids)
            probs, mean, logits = (handle.read(name)[0] for name in ("probs", "mean", "logits"))
            stack = read_stack(handle, "encoder", tokens.ids, self.spec.encoder_layers)
        check_finite(probs, stack.norm.spread)
        return Reading(tokens, probs, self.spec, (stack,), mean, logits)

    def judge(self, snippet: str) -> Verdict:
        """The same pass as `run`, without copying its numbers out."""
        tokens = self.tokenizer.tokens(snippet, self.spec.slots)
        with self.handle() as handle:
            probs = handle.judge([tokens.ids])[0]
        check_finite(probs)
        return Verdict(tokens, probs)

    def judge_all(self, snippets: Sequence[str]) -> Floats:
        """[snippet, label] chances."""
        rows = [self.tokenizer.ids(snippet, self.spec.slots) for snippet in snippets]
        with self.handle() as handle:
            return handle.judge(rows)

    def save(self, path: str | PathLike[str]) -> None:
        weights_file.write(Path(path), self.spec, self.tokenizer, self.tensors)


def check_finite(*arrays: Floats) -> None:
    if not all(np.isfinite(array).all() for array in arrays):
        raise InputError("This reader's weights are so large that its numbers overflow. Open another.")


@dataclass(eq=False)
class Origin:
    """What all the snapshots of a training run share: its first weights, and one native model."""

    reader: Reader  # private to the run: its handle holds whichever snapshot ran last
    tokens: NDArray[np.int32]  # in rising order; training moves no other token's row
    loaded: Floats | None = None


class Snapshot(Reader):
    """A reader in training. Most of a reader is rows that no example uses, so it holds only the rest."""

    def __init__(self, origin: Origin, learned: Floats) -> None:
        start = origin.reader
        super().__init__(start.spec, start.tokenizer, start.weights, start.native)
        self._origin, self.learned = origin, frozen(learned)

    @cached_property
    def weights(self) -> Floats:
        tokens, width, whole = self._origin.tokens, self.spec.width, self._weights.copy()
        table, rest = np.split(whole, [self.spec.vocabulary * width])
        table.reshape(-1, width)[tokens] = self.learned[: len(tokens) * width].reshape(-1, width)
        rest[:] = self.learned[len(tokens) * width :]
        return frozen(whole)

    @contextmanager
    def handle(self) -> Iterator[ReaderHandle]:
        with self._origin.reader.handle() as handle:
            if self._origin.loaded is not self.learned:
                handle.load_some(self.learned, self._origin.tokens)
                self._origin.loaded = self.learned
            yield handle

    def table_rows(self, tokens: Sequence[int]) -> Floats:
        rows, known = super().table_rows(tokens), self._origin.tokens
        moved, table = np.isin(tokens, known), self.learned[: len(known) * self.spec.width]
        rows[moved] = table.reshape(len(known), -1)[np.searchsorted(known, tokens)[moved]]
        return rows


def load(path: str | PathLike[str], tokenizer: Tokenizer | None = None) -> Reader:
    """Opens a weights file whose kind is `classifier`."""
    spec, weights, vocabulary = weights_file.read(Path(path))
    tokenizer = tokenizer or open_tokenizer()
    if spec.vocabulary != tokenizer.size or vocabulary not in (None, tokenizer.digest):
        raise InputError(
            f"Cannot open {path}: it learned with another tokenizer, of {spec.vocabulary:,} tokens. "
            "Name that one's folder with --tokenizer."
        )
    return Reader(spec, tokenizer, weights)
