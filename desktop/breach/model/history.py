"""What a training run has done so far, as an immutable value."""

from dataclasses import dataclass, field, replace
from typing import Generic, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from breach.model.model import Model
from breach.model.spec import Spec
from breach.model.trace import Floats

CHECKPOINT_BYTES = 256_000_000


@dataclass(frozen=True)
class Check:
    """The model on held-out rows, after `step` steps."""

    step: int
    accuracy: float  # the share of rows that it gets wholly right, alone
    guided_accuracy: float  # the same with the answer in view; it differs only without the mask
    loss: float

    @property
    def merit(self) -> tuple[float, float]:
        return self.guided_accuracy, -self.loss


@dataclass(frozen=True, eq=False)
class Checkpoint:
    check: Check
    spec: Spec
    weights: Floats

    @property
    def step(self) -> int:
        return self.check.step

    def model(self) -> Model:
        """Keep it only while it is in use: a Model that has run holds native memory too."""
        return Model(self.spec, self.weights)


class KeptWeights(Protocol):
    @property
    def check(self) -> Check: ...
    @property
    def step(self) -> int: ...
    @property
    def weights(self) -> Floats: ...


Kept = TypeVar("Kept", bound=KeptWeights)


@dataclass(frozen=True, eq=False)
class HistoryOf(Generic[Kept]):
    """`loss[i]` and `rate[i]` belong to step i + 1. The first check is of the untrained model."""

    loss: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    rate: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    checks: tuple[Check, ...] = ()
    checkpoints: tuple[Kept, ...] = ()  # those checks whose weights are still kept, in order

    @property
    def steps(self) -> int:
        return len(self.loss)

    @property
    def check_steps(self) -> list[int]:
        return [check.step for check in self.checks]

    @property
    def accuracy(self) -> list[float]:
        """Held-out accuracy at each of `check_steps`."""
        return [check.accuracy for check in self.checks]

    @property
    def best(self) -> Kept:
        """The most accurate and, among equals, the one with the lowest held-out loss."""
        return max(self.checkpoints, key=lambda kept: kept.check.merit)

    def nearest(self, step: float) -> Kept:
        return min(self.checkpoints, key=lambda kept: abs(kept.step - step))

    def with_checkpoint(self, new: Kept, budget: int = CHECKPOINT_BYTES) -> Self:
        """Past the budget, the one that leaves the smallest gap goes: never the first, last or best."""
        kept = [*self.checkpoints, new]
        if len(kept) > max(3, budget // new.weights.nbytes):
            best = max(kept, key=lambda each: each.check.merit)
            spare = (i for i in range(1, len(kept) - 1) if kept[i] is not best)
            del kept[min(spare, key=lambda i: kept[i + 1].step - kept[i - 1].step)]
        return replace(self, checks=(*self.checks, new.check), checkpoints=tuple(kept))


class History(HistoryOf[Checkpoint]):
    """The history of an encoder-decoder."""
