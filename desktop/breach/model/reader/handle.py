"""One native reader: the calls of reader_api.h, with arrays in and out."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breach.model.handle import BaseHandle
from breach.model.library import Library, declarations, library
from breach.model.reader.spec import LABELS, ReaderSpec
from breach.model.trace import Floats, frozen

Rows = Sequence[Sequence[int]]  # the tokens of several snippets
SNIPPETS_AT_ONCE = 4  # so that what a pass keeps stays in the cache


@cache
def with_reader(native: Library) -> Library:
    """Declared only now, so that the mirror starts no slower."""
    native.ffi.cdef(declarations("reader_api.h", "float" if native.dtype == np.float32 else "double"))
    return native


class ReaderHandle(BaseHandle):
    def __init__(self, spec: ReaderSpec, native: Library | None = None) -> None:
        spec.check()
        native = with_reader(native or library())
        config = native.struct(
            "bp_reader_config",
            tokens=spec.vocabulary,
            slots=spec.slots,
            width=spec.width,
            heads=spec.heads,
            hidden=spec.hidden,
            layers=spec.encoder_layers,
        )
        super().__init__(native, "bp_reader_", config)

    def load_some(self, weights: Floats, tokens: NDArray[np.int32]) -> None:
        """Loads the weights of a reader whose table holds only `tokens`."""
        arrays = self.native.pointer(weights), weights.size, self.native.pointer(tokens), tokens.size
        self.native.checked(self.c.bp_reader_load_some(self.pointer, *arrays))

    def run(self, ids: Sequence[int]) -> None:
        self.native.checked(self.c.bp_reader_run(self.pointer, list(ids), len(ids)))

    def judge(self, rows: Rows) -> Floats:
        """[snippet, label] chances."""
        probs: Floats = np.empty((len(rows), len(LABELS)), self.native.dtype)
        for first in range(0, len(rows), SNIPPETS_AT_ONCE):
            snippets, _alive = self.describe(rows[first : first + SNIPPETS_AT_ONCE])
            self.native.checked(
                self.c.bp_reader_judge(self.pointer, snippets, self.native.pointer(probs[first:]))
            )
        return frozen(probs)

    def describe(self, rows: Rows) -> tuple[Any, object]:
        """A bp_snippets, and the arrays that it points into."""
        arrays = [self.ffi.new("int32_t[]", list(each)) for each in (chain(*rows), map(len, rows))]
        return self.ffi.new("bp_snippets *", (*arrays, len(rows))), arrays


class Optimiser:
    """The native trainer: Adam's memory, and the handle whose weights it moves."""

    def __init__(self, handle: ReaderHandle, scale: float, warmup: int, steps: int, cooldown: int) -> None:
        self.handle = handle
        self.plan = handle.ffi.new("bp_schedule *", (scale, warmup, steps, cooldown))
        created = handle.c.bp_reader_trainer_new(handle.pointer, self.plan)
        self._pointer = handle.own(created, handle.c.bp_reader_trainer_free)

    def step(self, rows: Rows, answers: Sequence[int]) -> float:
        """Gives the mean loss before the step."""
        handle, loss = self.handle, self.handle.ffi.new("double *")
        snippets, _alive = handle.describe(rows)
        handle.native.checked(handle.c.bp_reader_step(self._pointer, snippets, list(answers), loss))
        return float(loss[0])

    def gradient(self) -> Floats:
        """The one that the last step followed, laid out as the weights are."""
        return self.handle.copy_out(self.handle.c.bp_reader_gradient, self._pointer)
