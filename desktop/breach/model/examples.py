"""Rows with their answers, and which of them training may see.

A hash of its tokens holds one row in eight out of training. Half of those choose the best
checkpoint. The other half is seen by nothing but the final report.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from breach.model.spec import FIRST_CODE, PAD, Spec
from breach.model.tasks import Table, task_named

LISTABLE = 200_000  # up to this many possible rows, list them all rather than draw


class Use(IntEnum):
    CHOOSE = 0
    REPORT = 1
    TRAIN = 2


@dataclass(frozen=True, eq=False)
class Examples:
    rows: Table
    answers: Table  # without EOS

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | NDArray[np.bool_] | NDArray[np.integer]) -> "Examples":
        return Examples(self.rows[which], self.answers[which])

    @property
    def lengths(self) -> NDArray[np.intp]:
        return np.asarray(np.count_nonzero(self.rows, axis=1))

    def kept_for(self, use: Use) -> "Examples":
        return self[uses(self.rows) == use]


def table(rows: Sequence[Sequence[int]]) -> Table:
    out = np.full((len(rows), max(1, *map(len, rows))), PAD, np.int32)
    for index, row in enumerate(rows):
        out[index, : len(row)] = row
    return out


def hashes(rows: Table) -> NDArray[np.uint64]:
    """The same on every system, however wide the table."""
    powers = np.cumprod(np.full(rows.shape[1], 0x9E3779B97F4A7C15, np.uint64))
    mixed = np.asarray(rows.astype(np.uint64) @ powers, np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed


def uses(rows: Table) -> NDArray[np.uint64]:
    return np.asarray(np.minimum(hashes(rows) >> np.uint64(60), np.uint64(Use.TRAIN)), np.uint64)


def with_answers(spec: Spec, rows: Table) -> Examples:
    return Examples(rows, task_named(spec.task).answers(rows))


def training_rows(spec: Spec, count: int, rng: np.random.Generator) -> Examples:
    """Random rows of the trained lengths, none of them held out."""
    assert spec.lengths
    shortest, longest = spec.lengths
    lengths = rng.integers(shortest, longest + 1, (count, 1))
    rows = np.empty((count, longest), np.int32)
    missing = np.arange(count)
    while len(missing):
        drawn = rng.integers(FIRST_CODE, len(spec.tokens), (len(missing), longest), np.int32)
        drawn *= np.arange(longest) < lengths[missing]
        rows[missing] = drawn
        missing = missing[uses(drawn) != Use.TRAIN]
    return with_answers(spec, rows)


def rows_of_length(spec: Spec, length: int, count: int, use: Use | None) -> Table:
    """`count` different rows, or all there are; the same ones every time. None takes any row."""
    rng, codes = np.random.default_rng(length), len(spec.codes)
    if codes**length <= min(LISTABLE, 64 * count):
        digits = rng.permutation(codes**length)[:, None] // codes ** np.arange(length) % codes
        rows: Table = (digits + FIRST_CODE).astype(np.int32)
    else:
        rows = rng.integers(FIRST_CODE, len(spec.tokens), (32 * count + 200, length), np.int32)
    if use is not None:
        rows = rows[uses(rows) == use]
    firsts: NDArray[np.intp] = np.unique(hashes(rows), return_index=True)[1]
    return rows[np.sort(firsts)[:count]]


def held_out(spec: Spec, count: int, use: Use) -> Examples:
    """About `count` rows, spread over the trained lengths. Any row, if too few exist to hold some out."""
    shortest, longest = spec.lengths or (2, 8)
    each = -(-count // (longest - shortest + 1))

    def gather(wanted: Use | None) -> Table:
        parts = [rows_of_length(spec, length, each, wanted) for length in range(shortest, longest + 1)]
        return np.concatenate([np.pad(part, ((0, 0), (0, longest - part.shape[1]))) for part in parts])

    rows = gather(use)
    return with_answers(spec, rows if len(rows) else gather(None))
