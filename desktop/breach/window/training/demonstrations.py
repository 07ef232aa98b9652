"""A lesson's step that trains a model does so live, and leaves the model on the deck as it is."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from breach.model.recipe import Recipe
from breach.model.training import Trainer
from breach.scene.beat import Beat
from breach.scene.beats.learning import draw_demonstration
from breach.scene.exhibit import Run
from breach.window.session import Session
from breach.window.training.pacer import Pacer

PACE = 110  # steps a second: the X forms in about ten seconds


class Demonstrations(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._trainers: dict[Recipe, Trainer] = {}
        self._place: tuple[str, Recipe | None] = ("", None)
        self._pacer = Pacer(self)
        self._pacer.pace = PACE
        self._pacer.advanced.connect(self._redraw)
        self._pacer.finished.connect(self._redraw)
        session.player.moved.connect(self._follow)
        session.changed.connect(self._redraw)

    def _follow(self) -> None:
        beat = self._session.player.beat
        if (beat.name, beat.trains) == self._place:
            return
        self._place = beat.name, beat.trains
        self._pacer.stop()
        if beat.trains:
            self._trainers[beat.trains] = Trainer(beat.trains)
            self._pacer.start(self._trainers[beat.trains])
            self._redraw()

    def _redraw(self) -> None:
        """Swaps in new pictures for just those beats: far cheaper than laying the lesson out again."""
        player = self._session.player
        if any(beat.trains in self._trainers for beat in player.timeline.beats):
            player.load(
                replace(player.timeline, beats=tuple(map(self._live, player.timeline.beats))), player.index
            )

    def _live(self, beat: Beat) -> Beat:
        if not (beat.trains and (trainer := self._trainers.get(beat.trains))):
            return beat
        return replace(beat, draw=partial(draw_demonstration, show=self._session.show, run=Run.of(trainer)))
