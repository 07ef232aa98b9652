"""One program, two places: the same model.cpp, built for WebAssembly, gives the same answers."""

import struct
import sys

import numpy as np
import pytest
import wasmtime

import breach
from breach import resources
from model.builds import build

FORWARD_PASS = [
    "model",
    "blocks",
    "parameters",
    "weights",
    "experiments",
    "record",
    "handle",
    "api",
    "kernels",
]


class Guest:
    """The module under wasmtime, with the shipped weights loaded."""

    def __init__(self, path, model):
        self.store = wasmtime.Store()
        self.store.set_wasi(wasmtime.WasiConfig())
        linker = wasmtime.Linker(self.store.engine)
        linker.define_wasi()
        module = wasmtime.Module.from_file(self.store.engine, path)
        self.exports = linker.instantiate(self.store, module).exports(self.store)
        self.call("_initialize")
        spec = model.spec
        sizes = (
            len(spec.tokens),
            spec.width,
            spec.heads,
            spec.hidden,
            spec.encoder_layers,
            spec.decoder_layers,
        )
        self.model = self.call("bp_new", self.put(struct.pack("<9i", 36, *sizes, 0, 0)))
        assert self.call("bp_load", self.model, self.put(model.weights.tobytes()), model.weights.size) == 0

    def call(self, name, *arguments):
        return self.exports[name](self.store, *arguments)

    def put(self, content):
        address = self.call("malloc", len(content))
        self.exports["memory"].write(self.store, content, address)
        return address

    def get(self, address, count, dtype):
        return np.frombuffer(self.exports["memory"].read(self.store, address, address + 4 * count), dtype)

    def run(self, row):
        out = self.put(bytes(4 * 33))
        count = self.call("bp_run", self.model, self.put(np.int32(row).tobytes()), len(row), out, 33)
        return tuple(self.get(out, count, "<i4"))

    def read(self, reader, *layer):
        out = self.put(bytes(4 * 5000))
        return self.get(out, self.call(reader, self.model, *layer, out, 5000, 0), "<f4")


@pytest.fixture(scope="module")
def guest():
    compiler = [sys.executable, "-m", "ziglang", "c++", "-target", "wasm32-wasi"]
    sources = [resources.NATIVE / f"{name}.cpp" for name in FORWARD_PASS]
    link = ["-mexec-model=reactor", "-rdynamic", "-Wl,--export=malloc", "-s"]
    path = build("breach.wasm", compiler, ["-O1", "-fno-exceptions", "-fvisibility=hidden"], sources, link)
    return Guest(path, breach.load())


@pytest.mark.parametrize("row", ["1C 55", "BD 3F 1C 2B E9 E9 A0 C4", "1C 55 7A BD E9 FF 3F A0 C4 2B"])
def test_webassembly_gives_the_same_answers(guest, row):
    trace = breach.load().run(row)
    assert guest.run(trace.encoder.ids) == trace.picks
    np.testing.assert_allclose(guest.read("bp_logits"), trace.logits.ravel(), atol=1e-3)
    cross = trace.decoder.layers[1].cross_attention
    np.testing.assert_allclose(guest.read("bp_cross_attn", 1), cross.weights.ravel(), atol=1e-4)
