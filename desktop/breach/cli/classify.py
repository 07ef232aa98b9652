"""`breach classify`: the reader's verdict on a snippet of code."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from breach.cli.options import Json
from breach.cli.progress import progress_bars
from breach.cli.train import check_destination, say
from breach.cli.viewing import TokenizerFolder
from breach.errors import InputError

Data = Annotated[
    Path | None,
    Option("--data", metavar="FILE", help="Your own examples, as CSV or JSON Lines: code and label."),
]


def classify(
    file: Annotated[Path, Argument(metavar="FILE", help="Source code, or - for standard input.")],
    as_json: Json = False,
    data: Data = None,
    weights: Annotated[
        Path | None, Option("--weights", metavar="FILE", help="A reader's weights file, made by --save.")
    ] = None,
    save: Annotated[
        Path | None, Option("--save", metavar="FILE", help="Also write the reader's weights.")
    ] = None,
    tokenizer: TokenizerFolder = None,
) -> None:
    """Call code safe or vulnerable. This is a teaching model, not a security scanner.

    Example: breach classify login.py
    """
    from breach.model.reader.data_file import read_examples
    from breach.model.reader.first_use import ready_reader
    from breach.model.reader.model import load
    from breach.model.reader.snippets import read_snippet
    from breach.model.reader.spec import LABELS, NOT_A_SCANNER
    from breach.model.reader.tokenizer import open_tokenizer
    from breach.model.reader.training import ReaderRecipe

    if data and weights:
        raise InputError("--data trains a reader and --weights opens one. Give only one of them.")
    if save:
        check_destination(save)
        if save.suffix != ".safetensors":
            raise InputError(f"--save would write weights over {save}. Name the file like my.safetensors.")
    snippet = read_snippet(sys.stdin.buffer if str(file) == "-" else file)
    if weights:
        reader = load(weights, open_tokenizer(tokenizer))
    else:
        recipe = ReaderRecipe(read_examples(data)) if data else ReaderRecipe()
        doing = f"Training once on {len(recipe.examples.learn):,} examples"
        with progress_bars() as report:
            reader = ready_reader(recipe, open_tokenizer(tokenizer), lambda share: report(doing, share))
    if save:
        reader.save(save)

    verdict = reader.judge(snippet)
    tokens, probs = verdict.tokens, dict(zip(LABELS, verdict.probs.tolist(), strict=True))
    if as_json:
        read = {"tokens": tokens.total, "tokens_read": len(tokens.read), "note": NOT_A_SCANNER}
        print(json.dumps({"label": verdict.label, "probs": probs, **read}))
    else:
        chance = probs[verdict.label]
        print(verdict.label, f"({chance:.1%})" if chance <= 0.999 else "(over 99.9%)")
    if tokens.note:
        say(tokens.note)
    say(NOT_A_SCANNER)
