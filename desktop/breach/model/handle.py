"""One native model: the calls of breach.h and training.h, with arrays in and out."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breach.model.examples import Examples
from breach.model.experiments import Experiments
from breach.model.library import Library, library
from breach.model.spec import Spec
from breach.model.trace import Floats, frozen


class BaseHandle:
    """The calls that every kind of native model has, each under its own prefix. For one thread at a time."""

    def __init__(self, native: Library, prefix: str, config: Any) -> None:
        self.native, self._prefix = native, prefix
        self.c, self.ffi = native.c, native.ffi
        self.pointer = self.own(self.function("new")(config), self.function("free"))
        self.size: int = self.function("param_count")(self.pointer)
        self._shape = native.struct("bp_shape")

    def function(self, name: str) -> Any:
        return getattr(self.c, self._prefix + name)

    def own(self, pointer: Any, free: Any) -> Any:
        if not pointer:
            self.native.checked(self.c.BP_NO_MEMORY)
        return self.ffi.gc(pointer, free)

    def _dims(self) -> tuple[int, ...]:
        return tuple(self._shape.dims[0 : self._shape.rank])

    @cached_property
    def shapes(self) -> Mapping[str, tuple[int, ...]]:
        """Each tensor's name and shape, in the order of the flat weights."""
        shapes: dict[str, tuple[int, ...]] = {}
        while name := self.function("tensor")(self.pointer, len(shapes), self._shape):
            shapes[self.native.text(name)] = self._dims()
        return shapes

    def named(self, flat: Floats) -> Mapping[str, Floats]:
        """Read-only views of anything that is laid out as the weights are."""
        ends = np.cumsum([math.prod(shape) for shape in self.shapes.values()])
        pieces = zip(self.shapes.items(), np.split(frozen(flat), ends[:-1]), strict=True)
        return MappingProxyType({name: piece.reshape(shape) for (name, shape), piece in pieces})

    def load(self, weights: Floats) -> None:
        self.native.checked(self.function("load")(self.pointer, self.native.pointer(weights), weights.size))

    def randomise(self, seed: int, sharpness: float) -> None:
        self.function("randomise")(self.pointer, seed, sharpness)

    def weights(self) -> Floats:
        return self.copy_out(self.function("weights"), self.pointer)

    def copy_out(self, reader: Any, source: Any) -> Floats:
        flat: Floats = np.empty(self.size, self.native.dtype)
        self.native.checked(reader(source, self.native.pointer(flat), flat.size))
        return frozen(flat)

    def read(self, name: str) -> Floats:
        key = name.encode()
        self.native.checked(self.function("read")(self.pointer, key, self.ffi.NULL, 0, self._shape))
        out: Floats = np.empty(self._dims(), self.native.dtype)
        self.native.checked(
            self.function("read")(self.pointer, key, self.native.pointer(out), out.size, self._shape)
        )
        return frozen(out)


class Handle(BaseHandle):
    """The encoder-decoder."""

    def __init__(self, spec: Spec, native: Library | None = None) -> None:
        spec.check()
        self.spec = spec
        native = native or library()
        config = native.struct(
            "bp_config",
            tokens=len(spec.tokens),
            width=spec.width,
            heads=spec.heads,
            hidden=spec.hidden,
            encoder_layers=spec.encoder_layers,
            decoder_layers=spec.decoder_layers,
            no_positions=spec.positions == "none",
            no_mask=spec.mask == "none",
        )
        super().__init__(native, "bp_", config)

    def run(
        self, row: Sequence[int], max_steps: int, prefix: Sequence[int], experiments: Experiments
    ) -> tuple[int, ...]:
        out = self.ffi.new("int32_t[]", max_steps)
        options, _alive = self._options(experiments, prefix)
        count = self.c.bp_run_with(self.pointer, list(row), len(row), out, max_steps, options)
        return tuple(out[0 : self.native.checked(count)])

    def score(
        self, examples: Examples, experiments: Experiments, *, guided: bool
    ) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
        """Which examples come out right and, if guided, the loss of each."""
        right, losses = np.zeros(len(examples), np.uint8), np.zeros(len(examples))
        options, _alive = self._options(experiments, ())
        outputs = self.native.pointer(right), self.native.pointer(losses)
        self.native.checked(self.c.bp_score(self.pointer, self.describe(examples), options, guided, *outputs))
        return right.astype(bool), losses

    def study(self, example: Examples) -> tuple[int, ...]:
        """Runs one example forwards and backwards, and gives the model's guesses."""
        steps = self.native.checked(self.c.bp_study(self.pointer, self.describe(example)))
        return tuple(self.c.bp_next(self.pointer, step) for step in range(steps))

    def describe(self, examples: Examples) -> Any:
        """A bp_examples, valid while `examples` lives."""
        rows, answers = examples.rows, examples.answers
        tables = self.native.pointer(rows), self.native.pointer(answers)
        return self.ffi.new("bp_examples *", (*tables, len(rows), rows.shape[1], answers.shape[1]))

    def _options(self, experiments: Experiments, prefix: Sequence[int]) -> tuple[Any, object]:
        """A bp_options, and the arrays that it points into."""
        size = self.ffi.sizeof("bp_change")
        changes = self.ffi.new("bp_change[]", [{"size": size, **c} for c in self._changes(experiments)])
        tokens = self.ffi.new("int32_t[]", list(prefix))
        options = self.native.struct(
            "bp_options", prefix=tokens, prefix_count=len(tokens), changes=changes, change_count=len(changes)
        )
        if sampling := experiments.sampling:
            options.temperature, options.seed = sampling.temperature, sampling.seed
            options.top_k, options.top_p = sampling.top_k or 0, sampling.top_p
        return options, (changes, tokens)

    def _changes(self, experiments: Experiments) -> Iterator[dict[str, int]]:
        c, spec = self.c, self.spec
        parts = {"encoder": c.BP_ENCODER, "decoder": c.BP_DECODER, "cross": c.BP_CROSS}
        for attention, layer, head in experiments.heads_off:
            yield {"kind": c.BP_HEAD_OFF, "part": parts[attention], "layer": layer, "head": head}
        for stack, layer in experiments.feed_forward_off:
            yield {"kind": c.BP_FEED_FORWARD_OFF, "part": parts[stack], "layer": layer}
        if experiments.positions_off:
            yield from ({"kind": c.BP_POSITIONS_OFF, "part": part} for part in (c.BP_ENCODER, c.BP_DECODER))
        for slot in experiments.memory_off:
            yield {"kind": c.BP_MEMORY_OFF, "value": slot}
        for step, token in experiments.forced:
            yield {"kind": c.BP_FORCE, "step": step, "value": spec.tokens.index(token)}
        for (step, layer, head), slot in experiments.beam_targets(spec).items():
            yield {"kind": c.BP_MOVE_BEAM, "step": step, "layer": layer, "head": head, "value": slot}
