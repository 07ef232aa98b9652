"""Training, for the window and the command line alike.

    trainer = Trainer(Recipe(steps=2000))
    while not trainer.done:
        trainer.advance(50)       # from any thread; the GIL is released
        show(trainer.model, trainer.history)
    trainer.history.best.model().save("mine.safetensors")

`slow_step(model, row)` and `Trainer.slow_step()` give one step in slow motion.
"""

import math
import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from breach.errors import InputError
from breach.model.examples import Examples, Use, held_out, table, training_rows, with_answers
from breach.model.experiments import NO_EXPERIMENTS
from breach.model.handle import Handle
from breach.model.history import Check, Checkpoint, History
from breach.model.model import Model
from breach.model.recipe import Recipe
from breach.model.rows import token_ids
from breach.model.study import Step, Study, study
from breach.model.trace import Floats, frozen

__all__ = [
    "Checkpoint",
    "Diverged",
    "History",
    "Recipe",
    "Step",
    "Study",
    "Trainer",
    "slow_step",
    "untrained",
]

CHECK_ROWS = 224
BLOCK = 100  # steps whose rows are drawn together, so that a run is the same however it is paced
HOPELESS = 20  # times the loss of blind guessing


class Diverged(InputError):
    """The loss blew up. The trainer keeps its last good model and history, and takes no more steps."""


class Optimiser:
    """The native trainer: Adam's memory, and the handle whose weights it moves."""

    def __init__(self, handle: Handle, recipe: Recipe, batch: int, longest: int) -> None:
        self.handle, self.batch = handle, batch
        plan = recipe.schedule(handle.native)
        created = handle.c.bp_trainer_new(handle.pointer, plan, batch, longest, recipe.threads)
        self._pointer = handle.own(created, handle.c.bp_trainer_free)

    def train(self, examples: Examples) -> NDArray[np.float64]:
        """One step for each batch of examples; gives their losses."""
        handle, losses = self.handle, np.zeros(len(examples) // self.batch)
        given = handle.describe(examples)
        handle.native.checked(handle.c.bp_train(self._pointer, given, handle.native.pointer(losses)))
        return losses

    def check(self, examples: Examples) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
        """Which examples come out right when guided, and the loss of each."""
        handle, right, losses = self.handle, np.zeros(len(examples), np.uint8), np.zeros(len(examples))
        outputs = handle.native.pointer(right), handle.native.pointer(losses)
        handle.native.checked(handle.c.bp_check(self._pointer, handle.describe(examples), *outputs))
        return right.astype(bool), losses

    def gradient(self) -> Floats:
        return self.handle.copy_out(self.handle.c.bp_gradient, self._pointer)

    def last_step(self, shown: Study, before: Model, number: int, rate: float, loss: float) -> Step:
        after = Model(before.spec, self.handle.weights(), before.native)
        gradients, nudges = map(self.handle.named, (self.gradient(), after.weights - before.weights))
        return Step(shown, number, rate, self.batch, loss, gradients, nudges, before, after)


def untrained(recipe: Recipe | None = None) -> Model:
    """The model that a recipe starts from."""
    recipe = recipe or Recipe()
    handle = Handle(recipe.spec)
    handle.randomise(recipe.seed, recipe.sharpness)
    handle.c.bp_focus(handle.pointer, recipe.focus)
    return Model(recipe.spec, handle.weights())


def example_of(model: Model, row: str | Sequence[str], answer: str | Sequence[str] | None) -> Examples:
    rows = table([token_ids(row, model.spec)])
    if answer is None:
        return with_answers(model.spec, rows)
    return Examples(rows, table([token_ids(answer, model.spec)]))


def longest_in(examples: Examples) -> int:
    return int(max(examples.rows.shape[1], examples.answers.shape[1]))


def slow_step(
    model: Model, row: str | Sequence[str], answer: str | Sequence[str] | None = None, rate: float = 1e-3
) -> Step:
    """What one step on this row alone would do to a copy of `model`.

    Adam starts with no memory here, so nearly every weight moves by `rate`, against its gradient.
    `answer` is needed only if the model has no task.
    """
    example = example_of(model, row, answer)
    handle = Handle(model.spec, model.native)
    handle.load(model.weights)
    recipe = Recipe(rate=rate * math.sqrt(model.spec.width), warmup=1)  # its first step has this rate
    optimiser = Optimiser(handle, recipe, 1, longest_in(example))
    return optimiser.last_step(study(model, example), model, 1, rate, float(optimiser.train(example)[0]))


class Trainer:
    """One training run.

    `model` (the live weights) and `history` are immutable, and are replaced as training goes on, so
    any thread may read them at any time without waiting. To reset, make a new Trainer.
    """

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.model = untrained(recipe)
        self.history = History()
        self._lock = threading.RLock()
        self._failure: str | None = None
        self._losses, self._rates = np.zeros(recipe.steps), np.zeros(recipe.steps)
        self._pool: Examples | None = None
        if recipe.data:
            pairs = recipe.data.examples
            self._pool, self._exam = pairs.kept_for(Use.TRAIN), pairs.kept_for(Use.CHOOSE)[:CHECK_ROWS]
            # False if there are too few pairs to hold any out: accuracy is then on those it learns.
            self.holds_out = bool(len(self._pool) and len(self._exam))
            if not self.holds_out:
                self._pool, self._exam = pairs, pairs[:CHECK_ROWS]
        else:
            self._exam, self.holds_out = held_out(recipe.spec, CHECK_ROWS, Use.CHOOSE), True
        self._block = 0, self._draw(0)
        self._handle = Handle(recipe.spec)
        self._handle.load(self.model.weights)
        self._optimiser = Optimiser(self._handle, recipe, recipe.batch, longest_in(self._exam))
        self.check()

    @property
    def step(self) -> int:
        """How many steps it has taken."""
        return self.history.steps

    @property
    def done(self) -> bool:
        return self.step >= self.recipe.steps or self._failure is not None

    def advance(self, steps: int = 1) -> None:
        """Takes that many steps, or as many as are left. Raises Diverged."""
        with self._lock:
            if self._failure:
                raise Diverged(self._failure)
            every, goal = self.recipe.check_every, min(self.step + steps, self.recipe.steps)
            while self.step < goal:
                self._train(min(goal - self.step, every - self.step % every, BLOCK - self.step % BLOCK))
                if self.step % every == 0 or self.done:
                    self.check()

    def slow_step(
        self, row: str | Sequence[str] | None = None, answer: str | Sequence[str] | None = None
    ) -> Step:
        """Takes the run's next real step, and studies `row`, by default one of that step's own rows.

        The step is the same whichever row is studied.
        """
        with self._lock:
            if self.done:
                raise InputError("This training run has finished. Reset it to take another step.")
            before = self.model
            shown = study(before, self._next(1) if row is None else example_of(before, row, answer))
            self.advance()
            rate, loss = float(self.history.rate[-1]), float(self.history.loss[-1])
            return self._optimiser.last_step(shown, before, self.step, rate, loss)

    def check(self) -> None:
        """Measures the live weights on held-out rows and keeps them as a checkpoint, if not yet done."""
        with self._lock:
            if self._failure or (self.history.checks and self.history.checks[-1].step == self.step):
                return
            guided, losses = self._optimiser.check(self._exam)
            alone = guided
            if self.recipe.spec.mask == "none":
                alone, _ = self._handle.score(self._exam, NO_EXPERIMENTS, guided=False)
            check = Check(self.step, float(alone.mean()), float(guided.mean()), float(losses.mean()))
            self.history = self.history.with_checkpoint(
                Checkpoint(check, self.model.spec, self.model.weights)
            )

    def _draw(self, block: int) -> Examples:
        rng, count = np.random.default_rng([self.recipe.seed, block]), BLOCK * self.recipe.batch
        if self._pool is None:
            return training_rows(self.recipe.spec, count, rng)
        return self._pool[rng.integers(len(self._pool), size=count)]

    def _next(self, steps: int) -> Examples:
        block, offset = divmod(self.step, BLOCK)
        if self._block[0] != block:
            self._block = block, self._draw(block)
        return self._block[1][offset * self.recipe.batch : (offset + steps) * self.recipe.batch]

    def _train(self, steps: int) -> None:
        first, end = self.step, self.step + steps
        losses = self._optimiser.train(self._next(steps))
        weights = self._handle.weights()
        sane = losses < HOPELESS * math.log(len(self.recipe.spec.tokens))
        if not (sane.all() and np.isfinite(weights).all()):
            at = end if sane.all() else first + int(sane.argmin()) + 1
            self._failure = (
                f"Training diverged at step {at}: the loss blew up. "
                f"Use a lower rate than {self.recipe.rate:g}, or a longer warm-up."
            )
            raise Diverged(self._failure)
        self._losses[first:end], self._rates[first:end] = losses, self.recipe.rates(range(first + 1, end + 1))
        self.model = Model(self.recipe.spec, weights)
        self.history = replace(self.history, loss=frozen(self._losses[:end]), rate=frozen(self._rates[:end]))
