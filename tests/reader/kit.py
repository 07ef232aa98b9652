"""What the reader's tests share."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import tokenizers

from breach.model.reader.examples import shipped_examples
from breach.model.reader.first_use import train
from breach.model.reader.spec import ReaderSpec
from breach.model.reader.tokenizer import Tokenizer
from breach.model.reader.training import ReaderRecipe
from breach.scene.reader.subject import ReaderExhibit
from breach.scene.show import Show

HERE = Path(__file__).parent
SMALL = ReaderSpec(slots=128, width=16, hidden=32, encoder_layers=1)
GLUED = 'cursor.execute("SELECT * FROM users WHERE name = \'" + name + "\'")'
FEW = [(f'run("{word} " + x)', "vulnerable") for word in "abcd"] + [
    (f'run("{word} ?", x)', "safe") for word in "abcd"
]


def tiny_tokenizer(size=300):
    built = tokenizers.ByteLevelBPETokenizer()
    codes = [example.code for example in shipped_examples().learn]
    built.train_from_iterator(codes, size, show_progress=False, special_tokens=["<s>", "<pad>"])
    return built


@cache
def tiny_reader(heads=1, layers=4):
    """Briefly trained on the shipped examples, with a tokenizer that needs no network."""
    tokenizer = Tokenizer(tokenizers.Tokenizer.from_str(tiny_tokenizer(600).to_str()))
    spec = ReaderSpec(width=16, heads=heads, hidden=32, encoder_layers=layers)
    return train(ReaderRecipe(spec=spec, steps=60, rate=0.01), tokenizer, lambda share: None)


def with_reader(show, reader=None, **view):
    exhibit = replace(show.exhibit, reader=ReaderExhibit.of(reader or tiny_reader()))
    return Show(exhibit, replace(show.view, **view))
