"""A training run as a clip: the X forming beside the loss curve."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from breach.model.history import Checkpoint
from breach.model.recipe import Recipe
from breach.model.training import Trainer
from breach.scene.beat import Beat
from breach.scene.beats.learning import draw_run
from breach.scene.canvas import Canvas
from breach.scene.exhibit import Run
from breach.scene.show import Show
from breach.scene.timeline import Timeline
from breach.scene.view import Choice

PICTURES, PICTURES_A_SECOND = 200, 12
CUT = 1e-3  # seconds: each picture replaces the last with no move


def training_film(show: Show, steps: int, progress: Callable[[int, int], None]) -> Timeline:
    """Trains a new model like the one on show. The head that ends up most telling is followed throughout."""
    recipe = Recipe(show.spec, steps, cooldown=max(steps // 3, 0), check_every=max(steps // PICTURES, 1))
    trainer = Trainer(recipe)
    while not trainer.done:
        trainer.advance(recipe.check_every)
        progress(trainer.step, steps)
    head, history = show.by(trainer.model).head("cross"), trainer.history
    view = show.view.choosing("cross", Choice(head.layer, head.head), show.spec)

    def draw(kept: Checkpoint, canvas: Canvas) -> None:
        draw_run(canvas, view, Run(recipe, history, kept.model(), kept.step))

    caption = "The loss falls, and the beams find their slots."
    beats = [
        # The lowest set bit ranks them, so that a shorter clip thins the run out evenly.
        Beat(
            caption,
            partial(draw, kept),
            CUT,
            lasts=1 / PICTURES_A_SECOND,
            name=f"step-{kept.step}",
            rank=index & -index,
        )
        for index, kept in enumerate(history.checkpoints)
    ]
    beats[0] = replace(
        beats[0], caption="A new model starts from random weights.", lasts=2.2, rank=len(beats)
    )
    right = f"{history.checks[-1].accuracy:.0%} of unseen rows right"
    beats[-1] = replace(beats[-1], caption=f"After {steps:,} steps, it gets {right}.", lasts=3.5)
    return Timeline(tuple(beats))
