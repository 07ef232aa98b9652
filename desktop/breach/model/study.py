"""One training step in slow motion: the guess, the loss, the gradient and the nudge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from breach.model.capture import capture
from breach.model.examples import Examples
from breach.model.experiments import NO_EXPERIMENTS
from breach.model.model import Model
from breach.model.spec import BOS, EOS, PAD
from breach.model.trace import Floats, Trace


@dataclass(frozen=True, eq=False)
class StackGradient:
    """How the mean loss changes with each number on a stack's floors. All are [slot, width]."""

    embedded: Floats
    layers: tuple[Floats, ...]  # at each layer's output
    top: Floats  # at the last norm's output; the encoder's is the memory


@dataclass(frozen=True, eq=False)
class Study:
    """One row forwards and backwards.

    The decoder is shown the right answer: `trace.decoder.ids` is BOS and the answer, `trace.answer`
    is what each slot should say, and `trace.picks` is what it guessed.
    """

    trace: Trace
    losses: Floats  # [step], -log of the chance given to the right token
    loss: float  # their mean
    logits: Floats  # [step, token], the gradient where it starts
    stacks: tuple[StackGradient, ...]  # as trace.stacks

    @property
    def encoder(self) -> StackGradient:
        return self.stacks[0]

    @property
    def decoder(self) -> StackGradient:
        return self.stacks[1]

    @property
    def memory(self) -> Floats:
        return self.encoder.top


@dataclass(frozen=True, eq=False)
class Step:
    """A real step of Adam, and one row studied on the weights before it."""

    study: Study
    number: int  # counts from 1
    rate: float
    rows: int  # how many rows the step learned from
    loss: float  # their mean loss
    gradients: Mapping[str, Floats]  # of that loss, by tensor name
    nudges: Mapping[str, Floats]  # how far each weight moved
    before: Model
    after: Model


def study(model: Model, example: Examples) -> Study:
    """Studies the first of the examples."""

    def tokens(padded: Sequence[int]) -> list[int]:
        return [token for token in padded if token != PAD]

    row, answer = tokens(example.rows[0].tolist()), tokens(example.answers[0].tolist())
    with model.handle() as handle:
        guesses = handle.study(example[:1])

        def stack(name: str, depth: int) -> StackGradient:
            embedded, *layers = (handle.read(f"gradient.{name}.{floor}") for floor in range(depth + 1))
            return StackGradient(embedded, tuple(layers), handle.read(f"gradient.{name}.top"))

        return Study(
            capture(handle, row, (BOS, *answer), guesses, (*answer, EOS), NO_EXPERIMENTS),
            handle.read("losses")[:, 0],
            handle.read("loss").item(),
            handle.read("gradient.logits"),
            (stack("encoder", model.spec.encoder_layers), stack("decoder", model.spec.decoder_layers)),
        )
