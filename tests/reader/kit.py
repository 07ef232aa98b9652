"""What the reader's tests share."""

from pathlib import Path

import tokenizers

from breach.model.reader.examples import shipped_examples
from breach.model.reader.spec import ReaderSpec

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
