"""The reader's weights file: the mirror's format, with the kind `classifier`. See docs/reader.md."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from breach.errors import InputError
from breach.model import weights_file as shared
from breach.model.reader.handle import ReaderHandle
from breach.model.reader.spec import LABELS, ReaderSpec
from breach.model.reader.tokenizer import Tokenizer
from breach.model.trace import Floats

FIXED = {"kind": "classifier", "norm": "pre", "activation": "gelu", "positions": "learned", "pooling": "mean"}
TOKENS, POSITIONS, FIRST_WIDE = "tokens.weight", "positions.weight", "encoder.layers.0.linear1.weight"


def write(path: Path, spec: ReaderSpec, tokenizer: Tokenizer, tensors: Mapping[str, Floats]) -> None:
    own = {"heads": str(spec.heads), "labels": json.dumps(LABELS), "vocabulary": tokenizer.digest}
    shared.write_tensors(path, tensors, {"breach": str(shared.VERSION), **FIXED, **own})


def read(path: Path) -> tuple[ReaderSpec, Floats, str | None]:
    """The reader's description, its flat weights, and its tokenizer's digest if the file has one."""
    with shared.opened(path) as (file, metadata, shapes):
        spec = describe(metadata, shapes)
        spec.check()
        # A handle with the whole table would take far longer to make, only to be asked its shapes.
        wanted = {**ReaderHandle(replace(spec, vocabulary=1)).shapes, TOKENS: (spec.vocabulary, spec.width)}
        shared.check_shapes(shapes, wanted)
        weights = np.concatenate([shared.numbers(file, name).ravel() for name in wanted])
        return spec, weights, metadata.get("vocabulary")


def describe(metadata: Mapping[str, str], shapes: Mapping[str, tuple[int, ...]]) -> ReaderSpec:
    shared.check_version(metadata)
    for key, only in FIXED.items():
        shared.one_of(metadata, key, only)
    if re.findall(r"\w+", shared.required(metadata, "labels")) != list(LABELS):
        raise InputError(f'Its "labels" must be {json.dumps(LABELS)}.')
    for name in (TOKENS, POSITIONS, FIRST_WIDE):
        if len(shapes.get(name, ())) != 2:
            raise InputError(f"It lacks the table {name}.")
    return ReaderSpec(
        vocabulary=shapes[TOKENS][0],
        slots=shapes[POSITIONS][0],
        width=shapes[TOKENS][1],
        heads=shared.whole_number(metadata, "heads"),
        hidden=shapes[FIRST_WIDE][0],
        encoder_layers=sum(name.endswith(".linear1.weight") for name in shapes),
    )
