"""A model with its weights, ready to run."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path

from breach import resources
from breach.model import weights_file
from breach.model.capture import capture
from breach.model.experiments import NO_EXPERIMENTS, Experiments
from breach.model.handle import Handle
from breach.model.library import Library
from breach.model.rows import token_ids
from breach.model.spec import BOS, DEFAULT_STEPS, MAX_STEPS, Spec, check_range
from breach.model.tasks import right_picks
from breach.model.trace import Floats, Trace, frozen

SHIPPED = resources.WEIGHTS / "mirror.safetensors"
EARLY = resources.WEIGHTS / "mirror-early.safetensors"  # the same run, while it was still unsure


class Model:
    """Immutable, cheap to make, and safe to share between threads."""

    def __init__(self, spec: Spec, weights: Floats, native: Library | None = None) -> None:
        self.spec = spec
        self.weights = frozen(weights)  # every tensor, end to end
        self.native = native
        self._handle: Handle | None = None
        self._lock = threading.Lock()

    @contextmanager
    def handle(self) -> Iterator[Handle]:
        """The native model, for this thread alone until the block ends."""
        with self._lock:
            if self._handle is None:
                handle = Handle(self.spec, self.native)
                handle.load(self.weights)
                self._handle = handle
            yield self._handle

    @cached_property
    def tensors(self) -> Mapping[str, Floats]:
        """The weights by their PyTorch names. Tables are [out, in]."""
        with self.handle() as handle:
            return handle.named(self.weights)

    def run(
        self,
        row: str | Sequence[str],
        *,
        max_steps: int = DEFAULT_STEPS,
        prefix: str | Sequence[str] | None = None,
        experiments: Experiments | str = NO_EXPERIMENTS,
    ) -> Trace:
        """Decodes a row. The model is made to write the codes of `prefix` first, then goes on alone."""
        check_range("The number of steps", max_steps, 1, MAX_STEPS)
        ids = token_ids(row, self.spec)
        given = token_ids(prefix, self.spec) if prefix else ()
        if isinstance(experiments, str):
            experiments = Experiments.parse(experiments, self.spec)
        experiments.check(self.spec, len(ids))
        with self.handle() as handle:
            picks = handle.run(ids, max_steps, given, experiments)
            return capture(handle, ids, (BOS, *picks[:-1]), picks, right_picks(self.spec, ids), experiments)

    def save(self, path: str | PathLike[str]) -> None:
        weights_file.write(Path(path), self.spec, self.tensors)


def load(path: str | PathLike[str] | None = None) -> Model:
    """Opens a weights file, or with no path the model that ships."""
    return Model(*weights_file.read(SHIPPED if path is None else Path(path)))
