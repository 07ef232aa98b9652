"""The names of the reader's beats. Their code is imported when one is asked for, so the mirror loads none."""

from dataclasses import dataclass
from importlib import import_module

from breach.scene.beat import Beat
from breach.scene.beats.catalogue import Catalogue, Maker
from breach.scene.show import Show

PREFIX = "reader-"
# Each name, its function in scene/reader/beats.py, and what it shows.
DRAWN = {
    "snippet": ("snippet", "The snippet that the reader is given, as text."),
    "tokens": ("tokens", "The snippet cut into tokens, each over its number."),
    "map": ("untrained_map", "The token table as a map, before any training."),
    "training": ("training", "A new reader learns, live in the window: the map sorts itself."),
    "sorted": ("sorted_map", "The map of the reader on the deck, with its curves if it was trained here."),
    "positions": ("positions", "Each token's row, plus its slot's learned row."),
    "stack": ("floors", "The reader's one stack, with the chosen token's beams in every layer."),
    "block": ("block", "One of the reader's layers, opened in place."),
    "beams": ("beams", "The chosen token's beams in one layer, and the source tinted by them."),
    "mean": ("mean", "The top floor's tiles are averaged into one."),
    "scores": ("scores", "The mean times each label's weights."),
    "verdict": ("verdict", "The two bars."),
    "attention": ("attention", "Every part of a reader layer's attention, with its tables."),
    "feed-forward": ("feed_forward", "Every part of a reader layer's feed-forward, with its tables."),
    "input": ("way_in", "The reader's token and position tables, and the rows looked up in them."),
    "norm": ("last_norm", "The reader's last norm."),
}


@dataclass(frozen=True, eq=False)
class ReaderBeat(Beat):
    """Its head, and the addresses of what it draws, are the reader's."""

    live: bool = False  # the window trains a new reader when the beat is reached


def _maker(function: str, about: str) -> Maker:
    def make(show: Show, slot: int | None) -> Beat:
        beat: Beat = getattr(import_module("breach.scene.reader.beats"), function)(show.read.at(slot))
        return beat

    make.__doc__ = about
    return make


BEATS = Catalogue({PREFIX + name: _maker(*how) for name, how in DRAWN.items()})


def _chart(pretrained: bool) -> Beat:
    from breach.model.reader.conclusion import against_bag
    from breach.model.reader.results import shipped_comparison
    from breach.scene.beats.comparison import comparison_beat

    results = shipped_comparison()
    small = () if pretrained else (against_bag(results), ("chance", "bag", "ours"))
    chart = comparison_beat(results, *small)
    return ReaderBeat(chart.caption, chart.draw, hold=3)


@BEATS.named("reader-exam")
def ours_sits_the_exam(show: Show, slot: int | None) -> Beat:
    """The shipped results of `breach compare`, with the large models still hidden."""
    return _chart(pretrained=False)


@BEATS.named("reader-experiment")
def the_whole_experiment(show: Show, slot: int | None) -> Beat:
    """The shipped results of `breach compare`, and their conclusion."""
    return _chart(pretrained=True)
