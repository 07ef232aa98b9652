"""The user's own training data: a CSV or TSV file with a row and its answer on each line."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from breach.errors import InputError
from breach.model.examples import Examples, table
from breach.model.spec import DEFAULT_TOKENS, FIRST_CODE, MAX_CODES, MAX_ROW, Spec

Split = Literal["words", "characters"]
MAX_BYTES = 20_000_000
MAX_PAIRS = 200_000
MAX_CELLS = 16_384  # the columns of a spreadsheet
ROW_NAMES = {"input", "source", "src", "row", "question", "prompt", "from", "in"}
ANSWER_NAMES = {"output", "target", "tgt", "answer", "response", "to", "out"}
HEADER_WITHIN = 10  # lines, for a title and notes above it


@dataclass(frozen=True, eq=False)
class Pairs:
    tokens: tuple[str, ...]
    split: Split
    examples: Examples

    def describe(self, sizes: Spec) -> Spec:
        """A model of these sizes that learns these pairs."""
        lengths = self.examples.lengths
        trained = int(lengths.min()), int(lengths.max())
        return replace(sizes, tokens=self.tokens, split=self.split, task=None, lengths=trained)


class Line(NamedTuple):
    number: int
    cells: list[str]


def read_pairs(path: Path, split: Split | None = None, tokens: tuple[str, ...] | None = None) -> Pairs:
    """Tokens are words if most rows have spaces, else characters. They come from the file unless given."""
    try:
        lines = pair_lines(read_lines(path))
        spaced = sum(" " in line.cells[0] for line in lines)
        return tokenise(lines, split or ("words" if 2 * spaced > len(lines) else "characters"), tokens)
    except InputError as error:
        reason = str(error)
    except OSError as error:
        reason = f"{error.strerror}."
    except UnicodeDecodeError:
        reason = 'It is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".'
    raise InputError(f"Cannot use {path}: {reason}")


def read_lines(path: Path) -> list[Line]:
    """The lines that hold something, cut at whichever separator gives most of them two cells."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"It is larger than {MAX_BYTES // 10**6} MB.")
    text = unicodedata.normalize("NFC", content.decode("utf-8-sig"))
    if "\0" in text:
        raise InputError('It is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".')
    # Counting is far quicker than reading.
    beyond = islice(re.finditer(r'[^\s,;|"][^\r\n]*', text), MAX_PAIRS + HEADER_WITHIN, None)
    if any(beyond) or max(map(text.count, "\r\n")) > 2 * MAX_PAIRS:
        raise InputError(f"It has more than {MAX_PAIRS:,} pairs.")
    sample = text[:20_000].splitlines()

    def fitness(separator: str) -> tuple[int, int]:
        counts = [sum(map(bool, cells)) for cells in csv.reader(sample, delimiter=separator)]
        return sum(count == 2 for count in counts), sum(count > 2 for count in counts)

    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=max("\t;,|", key=fitness), skipinitialspace=True
    )
    lines, first = [], 1
    try:
        for cells in reader:
            if len(cells) > MAX_CELLS:
                raise InputError(f"Line {first} has more than {MAX_CELLS:,} cells.")
            joined = "".join(cells)
            if "\n" in joined and any("\n" in cell.strip() for cell in cells):
                raise InputError(f"Line {first} opens a quotation mark and does not close it.")
            if joined.strip():
                lines.append(Line(first, [" ".join(cell.split()) for cell in cells]))
            first = reader.line_num + 1
    except csv.Error:
        raise InputError(f"Line {first} is too long, or has a quotation mark that is never closed.") from None
    return lines


def pair_lines(lines: list[Line]) -> list[Line]:
    """Each line as [row, answer]. A header may name the two columns among others."""
    for index, header in enumerate(lines[:HEADER_WITHIN]):
        names = [cell.casefold() for cell in header.cells]
        found = [[at for at, name in enumerate(names) if name in kind] for kind in (ROW_NAMES, ANSWER_NAMES)]
        if all(found):
            columns = [places[0] for places in found]
            body = [line for line in lines[index + 1 :] if line.cells != header.cells]
            return pick_columns(body, columns, len(names))
    filled = [tuple(at for at, cell in enumerate(line.cells) if cell) for line in lines]
    usual = Counter(filled).most_common(1)[0][0] if lines else (0, 1)
    if len(usual) != 2:
        raise InputError(
            f"Its lines have {len(usual)} column{'s' * (len(usual) > 1)}. Give two, a row and its answer, "
            'or a header that names them "input" and "output".'
        )
    return pick_columns(lines, list(usual), usual[1] + 1)


def pick_columns(lines: list[Line], columns: list[int], width: int) -> list[Line]:
    if not lines:
        raise InputError("It holds no pairs.")
    if len(lines) > MAX_PAIRS:
        raise InputError(f"It has more than {MAX_PAIRS:,} pairs.")
    for line in lines:
        if any(line.cells[width:]):
            raise InputError(
                f"Line {line.number} has too many cells. Put quotes round text with a separator."
            )
        for what, column in zip(("input", "output"), columns, strict=True):
            if column >= len(line.cells) or not line.cells[column]:
                raise InputError(f"Line {line.number} has no {what}. Each line needs a row and its answer.")
    return [Line(line.number, [line.cells[column] for column in columns]) for line in lines]


def tokenise(lines: list[Line], split: Split, tokens: tuple[str, ...] | None) -> Pairs:
    def cut(line: Line, side: int) -> Sequence[str]:
        row = line.cells[side].split() if split == "words" else line.cells[side]
        if len(row) > MAX_ROW:
            raise InputError(f"Line {line.number} has {len(row)} {split}, and the limit is {MAX_ROW}.")
        return row

    sides = [[cut(line, side) for line in lines] for side in (0, 1)]
    if tokens is None:
        codes = sorted({code for side in sides for row in side for code in row})
        if len(codes) > MAX_CODES:
            raise InputError(f"It has {len(codes):,} different {split}, and the limit is {MAX_CODES:,}.")
        special = (f"<{name}>" if name in codes else name for name in DEFAULT_TOKENS[:FIRST_CODE])
        tokens = (*special, *codes)
    ids = {token: index for index, token in enumerate(tokens) if index >= FIRST_CODE}
    for line, *pair in zip(lines, *sides, strict=True):
        for row in pair:
            if unknown := [code for code in row if code not in ids]:
                raise InputError(
                    f'Line {line.number} has "{unknown[0][:40]}", which the model does not know.'
                )
    rows, answers = (table([[ids[code] for code in row] for row in side]) for side in sides)
    return Pairs(tokens, split, Examples(rows, answers))
