"""The reader in stock PyTorch: the oracle for numbers and the baseline for speed.

`python tests/reader/reader_torch.py` writes small.safetensors and expected.safetensors beside it.
All of the model's maths is torch.nn's own.
"""

import json
import math
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn

METADATA = {
    "breach": "1",
    "kind": "classifier",
    "norm": "pre",
    "activation": "gelu",
    "positions": "learned",
    "pooling": "mean",
    "labels": json.dumps(["safe", "vulnerable"]),
}


class Reader(nn.Module):
    def __init__(self, vocabulary=50_265, slots=256, width=128, heads=1, hidden=512, layers=4):
        super().__init__()
        self.tokens, self.positions = nn.Embedding(vocabulary, width), nn.Embedding(slots, width)
        layer = nn.TransformerEncoderLayer(
            width, heads, hidden, 0.0, "gelu", batch_first=True, norm_first=True
        )
        self.encoder = nn.TransformerEncoder(layer, layers, nn.LayerNorm(width), enable_nested_tensor=False)
        self.verdict = nn.Linear(width, 2)

    def embed(self, ids):
        return self.tokens(ids) * math.sqrt(self.tokens.embedding_dim) + self.positions.weight[: len(ids)]

    def forward(self, ids):
        return self.verdict(self.encoder(self.embed(ids)[None])[0].mean(0))


def seeded(model):
    """RandomState's stream never changes, so a test can draw the same weights without a 29 MB file."""
    flat = np.random.RandomState(0).uniform(-0.25, 0.25, sum(p.numel() for p in model.parameters()))
    nn.utils.vector_to_parameters(torch.tensor(flat, dtype=torch.float32), model.parameters())
    return model


def write_fixtures(folder):
    torch.manual_seed(0)
    model = seeded(Reader(300, 40, 20, 2, 36, 2))
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight += "norm" in name and name.endswith("weight")
    start = {name: weight.clone() for name, weight in model.state_dict().items()}
    save_file(start, folder / "small.safetensors", METADATA | {"heads": "2"})

    rows, answers = [torch.randint(300, (length,)) for length in (1, 7, 40, 19)], torch.tensor([0, 1, 1, 0])
    found = {"answers": answers}
    for number, row in enumerate(rows):
        x = model.embed(row)
        found |= {f"{number}.ids": row, f"{number}.embedded": x, f"{number}.logits": model(row)}
        for floor, layer in enumerate(model.encoder.layers):
            normed = layer.norm1(x)
            found[f"{number}.{floor}.weights"] = layer.self_attn(
                normed, normed, normed, average_attn_weights=False
            )[1]
            found[f"{number}.{floor}.out"] = x = layer(x)
        found[f"{number}.mean"] = model.encoder.norm(x).mean(0)

    adam = torch.optim.Adam(model.parameters(), betas=(0.9, 0.98), eps=1e-9)
    for step in (1, 2, 3):
        adam.param_groups[0]["lr"] = 20**-0.5 * step * 100**-1.5
        adam.zero_grad()
        loss = nn.functional.cross_entropy(torch.stack([model(row) for row in rows]), answers)
        loss.backward()
        if step == 1:
            found |= {"loss": loss} | {f"grad.{name}": p.grad.clone() for name, p in model.named_parameters()}
        adam.step()
    found |= {f"moved.{name}": weight - start[name] for name, weight in model.state_dict().items()}

    ids = torch.randint(50_265, (256,))
    found |= {"full.ids": ids, "full.logits": seeded(Reader())(ids)}
    save_file(
        {name: value.detach().clone() for name, value in found.items()}, folder / "expected.safetensors"
    )


if __name__ == "__main__":
    write_fixtures(Path(__file__).parent)
