"""The manual's commands run, and its links lead somewhere."""

import re
import shlex

import pytest
from typer.testing import CliRunner

from breach.cli.app import app
from breach.window import launch
from helpers import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
EXAMPLES = [
    line
    for page in PAGES
    for line in re.findall(r"^\$ (breach\b.*?)\s*(?:#.*)?$", page.read_text("utf-8"), re.MULTILINE)
]


@pytest.mark.parametrize("line", EXAMPLES)
def test_an_example_runs(line, qapp, tmp_path, monkeypatch):
    def leave(application, window):
        window.presenter.stop()
        window.session.player.pause()
        window.close()
        window.deleteLater()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYOPENGL_PLATFORM", "egl")  # restores what the command sets
    monkeypatch.setattr(launch, "run_until_closed", leave)
    arguments = shlex.split(line)[1:]
    if arguments[:1] == ["export"]:
        arguments += ["--size", "160x90", "--fps", "1", "--steps", "40"]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert arguments[:1] != ["export"] or list(
        tmp_path.glob(arguments[arguments.index("-o") + 1].replace(".", "*."))
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles]
