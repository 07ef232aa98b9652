"""`breach lesson`."""

from typer.testing import CliRunner

from breach.cli.lesson import lesson
from breach.errors import InputError


def run(*arguments):
    return CliRunner().invoke(lesson, list(map(str, arguments)))


def test_a_copy_checks_clean_and_is_not_overwritten_unasked(tmp_path):
    path = tmp_path / "talk.md"
    assert run("copy", "15", path).exit_code == 0
    assert run("check", path).stdout.endswith("15 minutes\n")
    refusal = run("copy", "book", path).exception
    assert isinstance(refusal, InputError) and "--force" in str(refusal)
    assert "A Transformer in 15 minutes" in path.read_text("utf-8")


def test_check_finds_a_row_that_the_model_cannot_read(tmp_path):
    (path := tmp_path / "mine.md").write_text("breach-lesson: 1\n\n## A\n- beat: x\n- row: 1C 7B\n")
    checked = run("check", path)
    assert isinstance(checked.exception, InputError) and 'line 3: "7B" is not a code' in checked.output


def test_names_lists_regions_with_their_files_and_figures():
    listed = " ".join(run("names").stdout.split())
    assert "softmax native/model.cpp" in listed and "{output} what the model wrote" in listed
