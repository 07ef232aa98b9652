"""Other builds of native/, kept under build/ until a source changes."""

import hashlib
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from breach import resources

REPOSITORY = Path(__file__).parents[2]
SOURCES = [path for path in sorted(resources.NATIVE.glob("*.cpp")) if not path.match("reader*")]
CXX = [os.environ.get("CXX", "c++")]


def build(name, compiler, flags, sources=SOURCES, link=()):
    inputs = [*sources, *sorted(resources.NATIVE.glob("*.h"))]
    digest = hashlib.sha256(repr((compiler, flags, link)).encode() + b"".join(p.read_bytes() for p in inputs))
    folder = REPOSITORY / "build" / "tests" / Path(name).stem
    product, stamp = folder / name, folder / "sources.sha256"
    if product.exists() and stamp.exists() and stamp.read_text() == digest.hexdigest():
        return product
    folder.mkdir(parents=True, exist_ok=True)
    command = [*compiler, "-std=c++17", f"-I{resources.NATIVE}", *flags]

    def compile_one(source):
        made = folder / f"{source.stem}.o"
        subprocess.run([*command, "-c", source, "-o", made], check=True)
        return made

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        subprocess.run([*command, *pool.map(compile_one, sources), *link, "-o", product], check=True)
    stamp.write_text(digest.hexdigest())
    return product
