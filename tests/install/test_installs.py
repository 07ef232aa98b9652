"""Each way to install, into an environment that starts empty, far from the checkout.

The ways take turns in one environment, so that the dependencies are downloaded once.
"""

import os
import shutil
import subprocess
import sys
import time
import venv
from pathlib import Path
from zipfile import ZipFile

import av
import pytest
from PIL import ImageGrab

from helpers import REPOSITORY, run_breach

pytestmark = pytest.mark.install


def call(*command, cwd, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Machine:
    def __init__(self, folder):
        self.home, self.scripts = folder, folder / "venv" / "bin"
        venv.create(folder / "venv", with_pip=True, symlinks=True)

    def environment(self, **more):
        """PATH holds the environment alone, and so no compiler."""
        kept = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "CXX")}
        return kept | {"PATH": str(self.scripts)} | more

    def run(self, program, *arguments, **variables):
        return call(self.scripts / program, *arguments, cwd=self.home, env=self.environment(**variables))

    def install(self, what):
        pinned = ("--no-compile", "-c", REPOSITORY / "constraints.txt")
        self.run("pip", "uninstall", "-y", "breach-protocol")
        self.run("pip", "install", *pinned, what, PATH=os.environ["PATH"], CMAKE_BUILD_PARALLEL_LEVEL="2")


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home") / "Ms Ångström"
    yield Machine(folder)
    shutil.rmtree(folder)


@pytest.fixture
def source(tmp_path):
    """The checkout as it stands, as a repository of its own."""
    copy = tmp_path / "source"
    shutil.copytree(REPOSITORY, copy, ignore=shutil.ignore_patterns(".git", ".venv", "build", "dist"))
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "all"]):
        call("git", *step, cwd=copy)
    return copy


def from_the_folder(machine, source):
    return source


def from_git(machine, source):
    return f"git+{source.as_uri()}"


def from_a_wheel_made_of_the_sdist_with_no_compiler(machine, source):
    call(sys.executable, "-m", "build", "--sdist", "--no-isolation", cwd=source)
    machine.run("pip", "wheel", "--no-deps", *source.glob("dist/*.tar.gz"))
    [wheel] = machine.home.glob("*.whl")
    assert "-py3-none-manylinux_2_28_" in wheel.name
    assert [name for name in ZipFile(wheel).namelist() if "/lib/" in name] == ["breach/lib/libbreach.so"]
    return wheel


@pytest.mark.parametrize("way", [from_the_folder, from_git, from_a_wheel_made_of_the_sdist_with_no_compiler])
def test_an_install_decodes_exports_shows_its_source_and_opens_the_window(way, machine, source, tmp_path):
    machine.install(way(machine, source))
    shutil.rmtree(source)
    where = machine.run("python", "-c", "from breach.resources import ROOT; print(ROOT)")
    assert Path(where.strip()).is_relative_to(machine.home)

    assert machine.run("breach", "decode", "1C", "55", "7A") == "7A 55 1C\n"
    assert machine.run("breach", "--version").startswith("breach 0.")

    clip = tmp_path / "clip.mp4"
    machine.run("breach", "export", "1C", "55", "-o", clip, "--size", "640x360", "--fps", "2", DISPLAY="")
    with av.open(clip) as video:
        assert len({frame.to_ndarray().tobytes() for frame in video.decode(video=0)}) > 10

    assert "(source)" in machine.run("breach", "lesson", "check", "book")
    lesson, slide = tmp_path / "lesson.md", tmp_path / "slide.png"
    lesson.write_text("breach-lesson: 1\n## Softmax\n- source: softmax\n")
    machine.run("breach", "export", "--lesson", lesson, "--size", "640x360", "-o", slide)
    here = run_breach("export", "--lesson", lesson, "--size", "640x360", "-o", tmp_path / "here.png")
    assert (here.returncode, slide.read_bytes()) == (0, (tmp_path / "here.png").read_bytes())

    window = subprocess.Popen([machine.scripts / "breach-window"], cwd=tmp_path, env=machine.environment())
    try:
        # A blank window or a dialog has few colours; the deck's glow has thousands.
        deadline = time.monotonic() + 60
        while len(ImageGrab.grab().getcolors(2**24)) < 3000:
            assert window.poll() is None and time.monotonic() < deadline
            time.sleep(0.5)
    finally:
        window.terminate()
        window.wait()
