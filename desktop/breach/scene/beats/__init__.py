"""Every beat, by name. The names are permanent: lessons and `--at` use them."""

import re
from dataclasses import replace
from difflib import get_close_matches

from breach.errors import InputError
from breach.scene.beat import Beat
from breach.scene.beats import (
    attending,
    choosing,
    decoding,
    encoding,
    inputs,
    learning,
    many_heads,
    measuring,
    reading,
    stepping,
    thinking,
    unfolded,
    whole_grids,
)
from breach.scene.beats.catalogue import Catalogue
from breach.scene.show import Show

MODULES = (
    encoding,
    decoding,
    inputs,
    attending,
    whole_grids,
    many_heads,
    thinking,
    choosing,
    stepping,
    learning,
    measuring,
    unfolded,
    reading,
)
BEATS = sum((module.BEATS for module in MODULES), Catalogue())


def split_name(name: str) -> tuple[str, int | None]:
    """`write-3` is the beat `write` on slot 3."""
    base, slot = name, None
    if numbered := re.fullmatch(r"(.+)-([0-9]{1,4})", name):
        base, slot = numbered[1], int(numbered[2])
    if base not in BEATS.makers:
        close = get_close_matches(base, BEATS.makers, n=1)
        hint = f'Did you mean "{close[0]}"?' if close else "`breach beats` lists them."
        raise InputError(f'There is no beat named "{name}". {hint}')
    return base, slot


def beat_named(name: str, show: Show) -> Beat:
    """A slot that this run lacks becomes its last, so that a lesson goes on with any row."""
    base, slot = split_name(name)
    return replace(BEATS.makers[base](show, slot), name=name)
