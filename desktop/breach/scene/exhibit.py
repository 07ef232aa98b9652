"""What there is to show."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal

from breach.model.handle import Handle
from breach.model.history import History
from breach.model.model import EARLY, Model, load
from breach.model.recipe import Recipe
from breach.model.spec import Spec
from breach.model.study import Step
from breach.model.trace import Trace
from breach.model.training import Trainer
from breach.scene.view import View

if TYPE_CHECKING:
    from breach.scene.reader.subject import ReaderExhibit

Age = Literal["untrained", "early", "loaded"]
# An early checkpoint gets about this share of rows right: unsure enough for its bars to teach.
EARLY_ACCURACY = 0.15


@dataclass(frozen=True, eq=False)
class Run:
    """A training run as it stands, and the weights of it that are on show."""

    recipe: Recipe
    history: History
    model: Model
    step: int
    last_step: Step | None = None  # if it was taken in slow motion

    @classmethod
    def of(cls, trainer: Trainer) -> "Run":
        history = trainer.history
        return cls(trainer.recipe, history, trainer.model, history.steps)


@dataclass(frozen=True, eq=False)
class Exhibit:
    model: Model
    trace: Trace
    run: Run | None = None  # that the model came from, if it was trained here
    reader: "ReaderExhibit | None" = None  # by default the cached one, once a beat asks for it
    age: Age = "loaded"

    @classmethod
    def of(cls, model: Model, view: View, run: Run | None = None) -> "Exhibit":
        return cls(model, model.run(view.row, experiments=view.experiments), run)

    def rerun(self, view: View) -> "Exhibit":
        return replace(self, trace=self.model.run(view.row, experiments=view.experiments))

    @cached_property
    def before(self) -> Trace:
        """The same row with no experiment on."""
        return self.model.run(self.trace.input) if self.trace.experiments else self.trace

    def model_at(self, age: Age) -> Model:
        """The model earlier in its life. With no early checkpoint to be had, that is the model itself."""
        if age == "untrained":
            return self.run.history.checkpoints[0].model() if self.run else _untrained(self.model.spec)
        if age == "early" and self.run:
            return min(
                self.run.history.checkpoints, key=lambda kept: abs(kept.check.accuracy - EARLY_ACCURACY)
            ).model()
        if age == "early" and _shipped_early().spec == self.model.spec:
            return _shipped_early()
        return self.model


@lru_cache(maxsize=1)
def _shipped_early() -> Model:
    return load(EARLY)


@lru_cache(maxsize=2)
def _untrained(spec: Spec) -> Model:
    handle = Handle(spec)
    handle.randomise(Recipe.seed, Recipe.sharpness)
    return Model(spec, handle.weights())
