"""A list of beats with their times."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from string import digits

from breach.errors import InputError
from breach.scene.beat import Beat
from breach.scene.beats import beat_named
from breach.scene.beats.decoding import looking_back_step
from breach.scene.frame import Frame, Viewport, frame
from breach.scene.show import Show
from breach.scene.view import Style

# Fitting a length may hurry a beat this much. Past that, minor beats are dropped.
QUICKEST = 0.85


@dataclass(frozen=True, eq=False)
class Timeline:
    beats: tuple[Beat, ...]
    stretch: float = 1.0

    @cached_property
    def starts(self) -> list[float]:
        """When each beat starts, and then when the last one ends."""
        return list(accumulate((beat.seconds * self.stretch for beat in self.beats), initial=0.0))

    @property
    def seconds(self) -> float:
        return self.starts[-1]

    def settles(self, index: int) -> float:
        """When a beat's move is over. A longer clip holds for longer, and moves no slower."""
        return self.starts[index] + self.beats[index].move * min(self.stretch, 1)

    def locate(self, seconds: float) -> tuple[int, float]:
        """The beat at this time, and how far its move has come."""
        index = min(max(bisect_right(self.starts, seconds) - 1, 0), len(self.beats) - 1)
        start, settled = self.starts[index], self.settles(index)
        return index, 1.0 if seconds >= settled else max(seconds - start, 0) / (settled - start)

    def moment(self, seconds: float, style: Style) -> tuple[int, float]:
        """As `locate`, but equal for any two times that look the same."""
        index, progress = self.locate(seconds)
        return index, 1.0 if index == 0 or style.reduced_motion else progress

    def frame_at(self, seconds: float, viewport: Viewport, style: Style) -> Frame:
        index, progress = self.moment(seconds, style)
        return frame(self.beats[index], viewport, style, progress, self.beats[index - 1] if index else None)

    def nearest(self, name: str, index: int) -> int:
        """The beat of this name; or else one like it; or else whatever stands at `index`."""

        def distance(other: int) -> tuple[bool, bool, int]:
            theirs = self.beats[other].name
            return theirs != name, theirs.rstrip(digits) != name.rstrip(digits), abs(other - index)

        return min(range(len(self.beats)), key=distance)

    def between(self, first: int, last: int) -> "Timeline":
        if first > last:
            raise InputError(
                f'"{self.beats[first].name}" comes after "{self.beats[last].name}". Swap the two.'
            )
        return replace(self, beats=self.beats[first : last + 1])

    def fitted(self, seconds: float) -> "Timeline":
        """Exactly this long. The last beat always stays."""
        if not (math.isfinite(seconds) and seconds > 0):
            raise InputError(f"A clip cannot last {seconds:g} seconds. Give a length above 0.")
        kept = list(self.beats)
        droppable = sorted(kept[-2::-1], key=lambda beat: beat.rank)
        while sum(beat.seconds for beat in kept) * QUICKEST > seconds:
            if not droppable:
                least = math.ceil(kept[0].seconds * QUICKEST * 10) / 10
                raise InputError(
                    f"{seconds:g} seconds is too short to read a caption. Give at least {least:g}."
                )
            kept.remove(droppable.pop(0))
        return Timeline(tuple(kept), seconds / sum(beat.seconds for beat in kept))


def whole_run(show: Show) -> Timeline:
    """The first step slowly, the later ones quickly, and the X."""
    steps, looks_back = len(show.writes), looking_back_step(show)
    ranked = [("input", 8), ("embed", 2), ("position", 5), ("encoder-attention", 7), ("memory", 6)]
    ranked += [("feed-0", 2), ("read-0", 9), ("pick-0", 7)]
    for step in range(1, steps):
        ranked += [("feed-1", 1)] if step == 1 else []
        ranked += [(f"decoder-attention-{step}", 3)] if step == looks_back else []
        ranked += [(f"write-{step}", 8 if step == steps - 1 else 4)]
    ranked = [("learning", 0)] * (show.exhibit.run is not None) + ranked + [("x", 10)]
    return Timeline(tuple(replace(beat_named(name, show), rank=rank) for name, rank in ranked))


def reader_run(show: Show) -> Timeline:
    """From the snippet to the verdict."""
    ranked = [("sorted", 0)] * (show.read.exhibit.progress is not None)
    ranked += [("tokens", 7), ("positions", 3), ("stack", 5), ("beams", 8), ("mean", 4), ("scores", 2)]
    ranked += [("verdict", 10)]
    return Timeline(tuple(replace(beat_named(f"reader-{name}", show), rank=rank) for name, rank in ranked))


def one_training_step(show: Show) -> Timeline:
    return Timeline(
        tuple(beat_named(name, show) for name in ("learning", "guess", "loss", "gradient", "nudge"))
    )
