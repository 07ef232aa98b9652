"""A model with its weights, ready to run."""

from collections.abc import Sequence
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
from breach.model.trace import Floats, Trace
from breach.model.weighted import Weighted

SHIPPED = resources.WEIGHTS / "mirror.safetensors"
EARLY = resources.WEIGHTS / "mirror-early.safetensors"  # the same run, while it was still unsure


class Model(Weighted[Handle]):
    def __init__(self, spec: Spec, weights: Floats, native: Library | None = None) -> None:
        super().__init__(weights, native)
        self.spec = spec

    def _new_handle(self) -> Handle:
        return Handle(self.spec, self.native)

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
