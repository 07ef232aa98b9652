"""A beat: one subject, one camera, one caption."""

from collections.abc import Callable
from dataclasses import dataclass

from breach.model.experiments import HeadId
from breach.model.recipe import Recipe
from breach.scene.camera import Orbit
from breach.scene.canvas import Canvas

CHARACTERS_A_SECOND = 19
SHORTEST_HOLD = 0.35


@dataclass(frozen=True, eq=False)
class Beat:
    caption: str
    draw: Callable[[Canvas], None]
    move: float = 1.3  # seconds
    hold: float = SHORTEST_HOLD  # at least; a long caption holds for longer
    head: HeadId | None = None  # whose beams it shows
    asks: bool = False  # the caption is a question to the room
    orbit: Orbit | None = None  # a turn of the camera that was saved with a lesson's step
    trains: Recipe | None = None  # the window runs this live when the beat is reached
    lasts: float | None = None  # seconds, for one of many beats that share a caption
    name: str = ""
    rank: int = 1  # a shorter clip drops the lowest first

    @property
    def seconds(self) -> float:
        return self.lasts or max(self.move + self.hold, len(self.caption) / CHARACTERS_A_SECOND)
