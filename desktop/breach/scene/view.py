"""The view settings: one immutable value, changed by named actions."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from breach.errors import InputError
from breach.model.experiments import ATTENTIONS, NO_EXPERIMENTS, TITLES, AttentionName, Experiments, depth
from breach.model.spec import Spec
from breach.scene.camera import Orbit

BLOCK_NAMES = {block: title.capitalize() for block, title in TITLES.items()}
EXAMPLE_ROW = ("1C", "55", "7A", "BD", "E9", "FF")
TEXT_SCALES = (1.0, 1.15, 1.3)


class Choice(NamedTuple):
    """What the user asked to see of one kind of attention. None leaves it to the numbers."""

    layer: int | None = None
    head: int | None = None


@dataclass(frozen=True)
class Style:
    """The settings that change how a beat looks, and not what it says."""

    theme: str = "dark"
    orbit: Orbit = field(default_factory=Orbit)
    text_scale: float = 1.0
    captions: bool = True
    bare: bool = False  # no buffers, buttons or caption
    reduced_motion: bool = False


@dataclass(frozen=True)
class View:
    row: tuple[str, ...] = EXAMPLE_ROW
    choices: tuple[Choice, ...] = (Choice(),) * len(ATTENTIONS)
    experiments: Experiments = NO_EXPERIMENTS
    scores: bool = False  # bars and grids show raw scores, not shares
    style: Style = field(default_factory=Style)

    def choice(self, block: AttentionName) -> Choice:
        return self.choices[ATTENTIONS.index(block)]

    def choosing(self, block: AttentionName, choice: Choice, spec: Spec) -> "View":
        for name, index, count in (
            ("layer", choice.layer, depth(spec, block)),
            ("head", choice.head, spec.heads),
        ):
            if index is not None and not 0 <= index < count:
                where = TITLES[block]
                raise InputError(
                    f"There is no {name} {index + 1} in this model's {where}. Choose 1 to {count}."
                )
        return replace(
            self, choices=tuple(choice if each == block else self.choice(each) for each in ATTENTIONS)
        )

    def with_row(self, row: tuple[str, ...]) -> "View":
        """Experiments on slots that the new row lacks are dropped."""
        return replace(
            self, row=row, experiments=self.experiments.within(len(row)) if row else self.experiments
        )

    def styled(self, **changes: object) -> "View":
        return replace(self, style=replace(self.style, **changes))  # type: ignore[arg-type]


def example_row(spec: Spec) -> tuple[str, ...]:
    """A row that this model was trained for."""
    shortest, longest = spec.lengths or (1, len(EXAMPLE_ROW))
    length = min(max(len(EXAMPLE_ROW), shortest), longest)
    return tuple(spec.codes[slot % len(spec.codes)] for slot in range(length))
