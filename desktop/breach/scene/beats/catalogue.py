"""A set of beats that a module offers."""

from collections.abc import Callable
from dataclasses import dataclass, field

from breach.scene.beat import Beat
from breach.scene.show import Show

# Given the slot that the beat's name asked for, if any. Its docstring is what `breach beats` prints.
Maker = Callable[[Show, int | None], Beat]


@dataclass(frozen=True)
class Catalogue:
    makers: dict[str, Maker] = field(default_factory=dict)

    def named(self, name: str) -> Callable[[Maker], Maker]:
        def add(maker: Maker) -> Maker:
            self.makers[name] = maker
            return maker

        return add

    def __add__(self, other: "Catalogue") -> "Catalogue":
        return Catalogue(self.makers | other.makers)


def within(slot: int | None, count: int, usual: int = 0) -> int:
    return min(usual if slot is None else slot, count - 1)
