"""The weights file, version 1: safetensors with PyTorch's names. See docs/formats.md."""

import json
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from breach.errors import InputError
from breach.files import replacing
from breach.model.handle import Handle
from breach.model.spec import Spec, parse_lengths
from breach.model.tasks import TASKS
from breach.model.trace import Floats

VERSION = 1
MAX_BYTES = 100_000_000  # the largest model within the limits takes 48 MB
MAX_HEADER_BYTES = 2_000_000  # the longest list of tokens takes 1.4 MB
FIRST_WIDE = "transformer.encoder.layers.0.linear1.weight"


def write(path: Path, spec: Spec, tensors: Mapping[str, Floats]) -> None:
    metadata = {
        "breach": str(VERSION),
        "kind": "seq2seq",
        "norm": "pre",
        "activation": "relu",
        "heads": str(spec.heads),
        "tokens": json.dumps(spec.tokens),
        "positions": spec.positions,
        "mask": spec.mask,
        "split": spec.split,
    }
    if spec.task:
        metadata["task"] = spec.task
    if spec.lengths:
        metadata["lengths"] = "{}-{}".format(*spec.lengths)
    write_tensors(path, tensors, metadata)


def write_tensors(path: Path, tensors: Mapping[str, Floats], metadata: dict[str, str]) -> None:
    with replacing(path) as draft:
        # safetensors' own file writer would make the file readable by its owner alone.
        draft.write_bytes(save(dict(tensors), metadata))


def read(path: Path) -> tuple[Spec, Floats]:
    """The model's description and its flat weights."""
    with opened(path) as (file, metadata, shapes):
        spec = describe(metadata, shapes)
        wanted = Handle(spec).shapes
        check_shapes(shapes, wanted)
        return spec, np.concatenate([numbers(file, name).ravel() for name in wanted])


@contextmanager
def opened(path: Path) -> Iterator[tuple[Any, Mapping[str, str], Mapping[str, tuple[int, ...]]]]:
    """The file, its metadata and its tensors' shapes. A refusal from within the block names the file."""
    try:
        check_container(path)
        with safe_open(path, "np") as file:
            shapes = {name: tuple(file.get_slice(name).get_shape()) for name in file.keys()}  # noqa: SIM118
            yield file, file.metadata() or {}, shapes
        return
    except InputError as error:
        reason = str(error)
    except OSError as error:
        reason = f"{error.strerror or error}."
    except SafetensorError as error:
        reason = f"It is cut short or damaged ({error}). Copy or download it again."
    raise InputError(f"Cannot open {path}: {reason}")


def check_container(path: Path) -> None:
    """Names the files that are often mistaken for weights."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError("It is not a file. Give the name of a .safetensors file.")
    with path.open("rb") as file:
        start = file.read(64)
    if not start:
        raise InputError("It is empty.")
    if start.startswith(b"version https://git-lfs"):
        raise InputError("It is a Git LFS pointer, not the weights. Fetch them with `git lfs pull`.")
    if len(start) > 8 and start[8:9] != b"{":
        if start.startswith((b"PK\x03\x04", b"\x80")):
            raise InputError(
                "It is a PyTorch pickle or another archive. Pickles can run code, so they are never opened. "
                "Save the model as safetensors; docs/formats.md shows how."
            )
        raise InputError("It is not a safetensors file.")
    if status.st_size > MAX_BYTES:
        raise InputError(f"It is larger than {MAX_BYTES // 10**6} MB, and so than any model that fits here.")
    if MAX_HEADER_BYTES < int.from_bytes(start[:8], "little") < status.st_size:
        raise InputError(f"Its list of tensors and metadata is larger than {MAX_HEADER_BYTES // 10**6} MB.")


def required(metadata: Mapping[str, str], key: str) -> str:
    if key not in metadata:
        raise InputError(f'Its metadata has no "{key}". docs/formats.md lists what a weights file must say.')
    return metadata[key]


def one_of(metadata: Mapping[str, str], key: str, *known: str, optional: bool = False) -> Any:
    value = metadata.get(key, known[0]) if optional else required(metadata, key)
    if value not in known:
        raise InputError(f'Its "{key}" is "{value[:40]}", but must be {" or ".join(known)}.')
    return value


def whole_number(metadata: Mapping[str, str], key: str) -> int:
    value = required(metadata, key)
    if not re.fullmatch("[0-9]{1,9}", value):
        raise InputError(f'Its "{key}" is "{value[:40]}", but must be a whole number.')
    return int(value)


def token_list(metadata: Mapping[str, str]) -> tuple[str, ...]:
    text = required(metadata, "tokens")
    try:
        tokens = json.loads(text)
        if isinstance(tokens, list) and "".join(tokens).encode():
            return tuple(tokens)
    except (ValueError, TypeError, RecursionError):
        pass
    raise InputError('Its "tokens" must be a JSON list of strings: PAD, BOS, EOS, then the codes.')


def check_version(metadata: Mapping[str, str]) -> None:
    version = whole_number(metadata, "breach")
    if version > VERSION:
        raise InputError(f"It comes from a newer Breach Protocol (format {version}). Update this one.")
    one_of(metadata, "breach", str(VERSION))


def describe(metadata: Mapping[str, str], shapes: Mapping[str, tuple[int, ...]]) -> Spec:
    check_version(metadata)
    for key, only in (("kind", "seq2seq"), ("norm", "pre"), ("activation", "relu")):
        one_of(metadata, key, only)
    if len(shapes.get(FIRST_WIDE, ())) != 2:
        raise InputError(f"It lacks the table {FIRST_WIDE}.")

    def depth(stack: str) -> int:
        found = (re.match(rf"transformer\.{stack}\.layers\.([0-9]{{1,9}})\.", name) for name in shapes)
        return max((int(match[1]) + 1 for match in found if match), default=0)

    return Spec(
        tokens=token_list(metadata),
        width=shapes[FIRST_WIDE][1],
        heads=whole_number(metadata, "heads"),
        hidden=shapes[FIRST_WIDE][0],
        encoder_layers=depth("encoder"),
        decoder_layers=depth("decoder"),
        positions=one_of(metadata, "positions", "sinusoid", "none", optional=True),
        mask=one_of(metadata, "mask", "causal", "none", optional=True),
        task=one_of(metadata, "task", *TASKS) if "task" in metadata else None,
        lengths=parse_lengths(metadata["lengths"]) if "lengths" in metadata else None,
        split=one_of(metadata, "split", "words", "characters", optional=True),
    )


def check_shapes(found: Mapping[str, tuple[int, ...]], wanted: Mapping[str, tuple[int, ...]]) -> None:
    for name, shape in wanted.items():
        if name not in found:
            raise InputError(f"It lacks the tensor {name}.")
        if found[name] != shape:
            raise InputError(
                f"Its tensor {name} is {list(found[name])}, but its tokens and sizes call for {list(shape)}."
            )
    if extra := sorted(found.keys() - wanted.keys()):
        raise InputError(f"It holds a tensor that this kind of model has no place for: {extra[0][:100]}.")


def numbers(file: Any, name: str) -> Floats:
    dtype = file.get_slice(name).get_dtype()
    if dtype not in ("F32", "F16"):
        raise InputError(f"Its tensor {name} is {dtype}, but must be F32 or F16.")
    tensor: Floats = file.get_tensor(name).astype(np.float32)
    if not np.isfinite(tensor).all():
        raise InputError(f"Its tensor {name} holds NaN or infinity. The training that made it diverged.")
    return tensor
