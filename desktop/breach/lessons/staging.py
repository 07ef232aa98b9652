"""From the user's Show to each step's own."""

import shlex
from dataclasses import replace
from itertools import cycle, islice
from typing import NamedTuple

from breach.errors import InputError
from breach.lessons import measured
from breach.lessons.figures import fill
from breach.lessons.settings import Setup
from breach.model.experiments import NO_EXPERIMENTS, Experiments
from breach.model.rows import parse_row
from breach.scene.beats import beat_named
from breach.scene.beats.reading import ReaderBeat
from breach.scene.show import Show
from breach.scene.view import Choice


class Staged(NamedTuple):
    show: Show
    misfit: str = ""  # why a setting was left out: the model or the row has no part for it


class Stage:
    """Steps with the same settings share one run of the model."""

    def __init__(self, show: Show) -> None:
        self._staged = {Setup(): Staged(show)}

    def set(self, setup: Setup, beat: str = "") -> Staged:
        """A layer or head with no attention named means the attention that `beat` shows."""
        if setup.attention is None and (setup.layer, setup.head) != (None, None):
            shown = beat_named(beat, self.set(replace(setup, layer=None, head=None)).show) if beat else None
            block = shown.head.attention if shown and shown.head else "cross"
            setup = replace(setup, attention="reader" if isinstance(shown, ReaderBeat) else block)
        if setup not in self._staged:
            # Each change is made on top of the Show that has all the changes listed after it.
            names, change = next(
                (names, change)
                for names, change in CHANGES
                if any(getattr(setup, name) is not None for name in names)
            )
            earlier = self.set(replace(setup, **dict.fromkeys(names)))
            try:
                self._staged[setup] = Staged(change(earlier.show, setup), earlier.misfit)
            except InputError as error:
                self._staged[setup] = Staged(earlier.show, earlier.misfit or str(error))
        return self._staged[setup]


def _on_row(show: Show, setup: Setup) -> Show:
    row = show.view.row if setup.row is None else parse_row(setup.row, show.spec)
    if setup.length:
        shortest, longest = setup.length
        fresh = [code for code in show.spec.codes if code not in row] or show.spec.codes
        row = (*row, *islice(cycle(fresh), max(shortest - len(row), 0)))[:longest]
    return show if row == show.view.row else show.on(row)


def _aged(show: Show, setup: Setup) -> Show:
    aged = show.aged(setup.model or "loaded")
    if setup.model == "early" and aged is show:
        raise InputError("This model came with no early checkpoint.")
    return aged


def _interfered(show: Show, setup: Setup) -> Show:
    model = show.exhibit.model
    plain = _with_experiments(show, NO_EXPERIMENTS)
    text = fill(setup.experiments or "", plain, quote=shlex.quote)
    return _with_experiments(plain, Experiments.parse(text, show.spec, lambda: measured.worst_head(model)))


def _with_experiments(show: Show, experiments: Experiments) -> Show:
    view = replace(show.view, experiments=experiments)
    return show if view == show.view else Show(show.exhibit.rerun(view), view)


def _looking(show: Show, setup: Setup) -> Show:
    view = show.view if setup.scores is None else replace(show.view, scores=setup.scores)
    if setup.snippet is not None:
        view = view.with_snippet(setup.snippet)
    if setup.token is not None:
        view = replace(view, token=setup.token)
    if setup.attention:
        layer, head = view.reader_choice if setup.attention == "reader" else view.choice(setup.attention)
        choice = Choice(
            layer if setup.layer is None else setup.layer, head if setup.head is None else setup.head
        )
        if setup.attention == "reader":
            view = view.choosing_in_reader(choice, show.read.reader.spec)
        else:
            view = view.choosing(setup.attention, choice, show.spec)
    return Show(show.exhibit, view)


CHANGES = (
    (("scores", "snippet", "token", "attention", "layer", "head"), _looking),
    (("experiments",), _interfered),
    (("model",), _aged),
    (("row", "length"), _on_row),
)
