"""Copies a run out of the native model. A Trace's fields have the names that bp_read knows."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass

import numpy as np

from breach.errors import InputError
from breach.model.experiments import Experiments
from breach.model.handle import BaseHandle, Handle
from breach.model.trace import Attention, FeedForward, Floats, Layer, Norm, Stack, Trace, frozen


def read_stack(handle: BaseHandle, name: str, ids: Sequence[int], depth: int) -> Stack:
    read = handle.read

    def norm(name: str) -> Norm:
        return Norm(read(f"{name}.mean")[:, 0], read(f"{name}.spread")[:, 0], read(f"{name}.out"))

    def arrays(name: str, kind: type[Attention | FeedForward]) -> Iterator[Floats]:
        return (read(f"{name}.{field.name}") for field in fields(kind)[1:])

    def attention(name: str) -> Attention:
        return Attention(norm(f"{name}.norm"), *arrays(name, Attention))

    def layer(name: str, crosses: bool) -> Layer:
        return Layer(
            attention(f"{name}.self_attention"),
            attention(f"{name}.cross_attention") if crosses else None,
            FeedForward(norm(f"{name}.feed_forward.norm"), *arrays(f"{name}.feed_forward", FeedForward)),
        )

    return Stack(
        tuple(ids),
        read(f"{name}.table_rows"),
        read(f"{name}.positions"),
        read(f"{name}.embedded"),
        tuple(layer(f"{name}.{i}", name == "decoder") for i in range(depth)),
        norm(f"{name}.norm"),
    )


def capture(
    handle: Handle,
    row: Sequence[int],
    written: Sequence[int],
    picks: tuple[int, ...],
    answer: tuple[int, ...] | None,
    experiments: Experiments,
) -> Trace:
    spec, read = handle.spec, handle.read

    stacks = (
        read_stack(handle, "encoder", row, spec.encoder_layers),
        read_stack(handle, "decoder", written, spec.decoder_layers),
    )
    logits = read("logits")
    if not all(np.isfinite(array).all() for array in (logits, *(each.norm.spread for each in stacks))):
        raise InputError("This model's weights are so large that its numbers overflow. Open another model.")
    layer_probs = frozen(np.stack([read(f"decoder.{i}.probs") for i in range(spec.decoder_layers)]))
    return Trace(
        spec, stacks, logits, read("probs"), picks, answer, experiments, read("chances"), layer_probs
    )


def activations(trace: Trace) -> dict[str, Floats]:
    """Every array of a Trace, under a name such as `decoder.1.cross_attention.weights`."""

    def walk(name: str, part: object) -> Iterator[tuple[str, Floats]]:
        if isinstance(part, np.ndarray):
            yield name, part
        elif is_dataclass(part):
            for field in fields(part):
                yield from walk(f"{name}.{field.name}", getattr(part, field.name))

    found = {"logits": trace.logits, "probs": trace.probs, "chances": trace.chances}
    for name, stack in zip(("encoder", "decoder"), trace.stacks, strict=True):
        found.update(walk(name, stack))
        for index, layer in enumerate(stack.layers):
            found.update(walk(f"{name}.{index}", layer))
    return found | {f"decoder.{index}.probs": probs for index, probs in enumerate(trace.layer_probs)}
