"""Training a reader from scratch, for the window and the command line alike.

trainer = ReaderTrainer(ReaderRecipe(), open_tokenizer())
while not trainer.done:
    trainer.advance(5)        # from any thread; the GIL is released
    show(trainer.model, trainer.history)
"""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from breach.model.history import Check, HistoryOf
from breach.model.reader.examples import Example, Examples, batches, shipped_examples
from breach.model.reader.handle import Optimiser, ReaderHandle
from breach.model.reader.model import Origin, Reader, Snapshot
from breach.model.reader.spec import ReaderSpec
from breach.model.reader.tokenizer import Tokenizer
from breach.model.spec import check_range
from breach.model.trace import Floats, frozen
from breach.model.training import Diverged

PASSES, MAX_USUAL_STEPS = 30, 3000
CHECK_EXAMPLES = 200
HOPELESS = 100  # a loss that only a diverged run reaches; guessing costs 0.69


@dataclass(frozen=True)
class ReaderRecipe:
    """The defaults were set before the exam was first marked, and fit the examples to learn from."""

    examples: Examples = field(default_factory=shipped_examples)
    spec: ReaderSpec = field(default_factory=ReaderSpec)  # its vocabulary is taken from the tokenizer
    seed: int = 1
    steps: int | None = None  # by default, PASSES over the examples
    batch: int = 8
    rate: float = 1e-3  # at its peak, a tenth of the way in
    checks: int = 18  # after the first, of the untrained reader; 0 for none at all

    def __post_init__(self) -> None:
        check_range("The seed", self.seed, 0, 2**32 - 1)
        check_range("The batch", self.batch, 1, 64)
        check_range("The number of steps", self.total_steps, 1, 1_000_000)
        check_range("The rate", self.rate, 1e-9, 10)
        check_range("The number of checks", self.checks, 0, 1000)

    @property
    def total_steps(self) -> int:
        usual = min(PASSES * math.ceil(len(self.examples.learn) / self.batch), MAX_USUAL_STEPS)
        return usual if self.steps is None else self.steps


@dataclass(frozen=True)
class ReaderCheck(Check):
    """`accuracy` and `loss` are on the exam. They are there to be watched, never to choose weights by."""

    learned: float  # accuracy on the examples that it learns from


@dataclass(frozen=True, eq=False)
class ReaderCheckpoint:
    check: ReaderCheck
    origin: Origin
    weights: Floats  # only those that training can move

    @property
    def step(self) -> int:
        return self.check.step

    def model(self) -> Reader:
        return Snapshot(self.origin, self.weights)


class ReaderHistory(HistoryOf[ReaderCheckpoint]):
    @property
    def learned(self) -> list[float]:
        """Accuracy on the examples that it learns from, at each of `check_steps`."""
        return [check.learned for check in self.checks if isinstance(check, ReaderCheck)]


def untrained(recipe: ReaderRecipe, tokenizer: Tokenizer) -> Reader:
    spec = replace(recipe.spec, vocabulary=tokenizer.size)
    handle = ReaderHandle(spec)
    handle.randomise(recipe.seed, 1)
    return Reader(spec, tokenizer, handle.weights())


def sample(examples: Sequence[Example]) -> Sequence[Example]:
    if len(examples) <= CHECK_EXAMPLES:
        return examples
    return [examples[place] for place in np.random.default_rng(0).permutation(len(examples))[:CHECK_EXAMPLES]]


class ReaderTrainer:
    """One training run. `model` and `history` are immutable, and are replaced as training goes on.

    Adam never moves the row of a token that is in no example. So the native trainer is given a table
    of just the examples' tokens: the same arithmetic, on an eighth of the weights.
    """

    def __init__(self, recipe: ReaderRecipe, tokenizer: Tokenizer) -> None:
        self.recipe = recipe
        start = untrained(recipe, tokenizer)
        spec, examples, steps = start.spec, recipe.examples, recipe.total_steps
        self._learn = examples.learn
        self._checked = (
            (sample(examples.learn), sample(examples.exam or examples.learn)) if recipe.checks else ()
        )
        codes = {example.code for part in (self._learn, *self._checked) for example in part}
        ids = {code: tokenizer.ids(code, spec.slots) for code in codes}
        tokens = np.unique(np.concatenate(list(ids.values()))).astype(np.int32)
        self._rows = {code: np.searchsorted(tokens, row).tolist() for code, row in ids.items()}
        self._origin = Origin(start, tokens)

        rest = start.weights[spec.vocabulary * spec.width :]
        self._model = Snapshot(
            self._origin, np.concatenate([start.table_rows(tokens.tolist()).ravel(), rest])
        )
        self._handle = ReaderHandle(replace(spec, vocabulary=len(tokens)))
        self._handle.load(self._model.learned)
        warmup = max(steps // 10, 1)
        scale = recipe.rate * math.sqrt(warmup * spec.width)
        self._optimiser = Optimiser(self._handle, scale, warmup, steps, cooldown=steps // 2)
        self._batches = batches(self._learn, recipe.batch, recipe.seed)
        self._losses, self._rates = np.zeros(steps), np.zeros(steps)
        self._lock = threading.RLock()
        self._failure: str | None = None
        self.history = ReaderHistory()
        self.check()

    @property
    def model(self) -> Reader:
        """The live weights."""
        return self._model

    @property
    def step(self) -> int:
        """How many steps it has taken."""
        return self.history.steps

    @property
    def done(self) -> bool:
        return self.step >= self.recipe.total_steps or self._failure is not None

    def advance(self, steps: int = 1) -> None:
        """Takes that many steps, or as many as are left. Raises Diverged."""
        with self._lock:
            if self._failure:
                raise Diverged(self._failure)
            total = self.recipe.total_steps
            every, goal = math.ceil(total / max(self.recipe.checks, 1)), min(self.step + steps, total)
            while self.step < goal:
                self._train(min(goal - self.step, every - self.step % every))
                if self.step % every == 0 or self.done:
                    self.check()

    def check(self) -> None:
        """Marks the live weights and keeps them as a checkpoint, if not yet done."""
        with self._lock:
            if self._failure or not self._checked or self.history.check_steps[-1:] == [self.step]:
                return
            (learned, _), (accuracy, loss) = map(self._mark, self._checked)
            check = ReaderCheck(self.step, accuracy, accuracy, loss, learned)
            self.history = self.history.with_checkpoint(
                ReaderCheckpoint(check, self._origin, self._model.learned)
            )

    def _mark(self, examples: Sequence[Example]) -> tuple[float, float]:
        probs = self._handle.judge([self._rows[example.code] for example in examples])
        answers = [example.answer for example in examples]
        given = probs[np.arange(len(answers)), answers]
        return float(np.mean(probs.argmax(1) == answers)), float(-np.log(given.clip(1e-30)).mean())

    def _train(self, steps: int) -> None:
        first, end, handle = self.step, self.step + steps, self._handle
        for step in range(first, end):
            batch = [self._learn[place] for place in next(self._batches)]
            rows = [self._rows[example.code] for example in batch]
            self._losses[step] = self._optimiser.step(rows, [example.answer for example in batch])
            self._rates[step] = handle.c.bp_rate(self._optimiser.plan, self.recipe.spec.width, step + 1)
        weights = handle.weights()
        if not ((self._losses[first:end] < HOPELESS).all() and np.isfinite(weights).all()):
            self._failure = f"Training diverged by step {end}. Use a lower rate than {self.recipe.rate:g}."
            raise Diverged(self._failure)
        self._model = Snapshot(self._origin, weights)
        self.history = replace(self.history, loss=frozen(self._losses[:end]), rate=frozen(self._rates[:end]))
