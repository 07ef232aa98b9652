import json

from model.builds import REPOSITORY
from model.command import breach_command


def test_eval_reports_lengths_1_to_10():
    scores = json.loads(breach_command("eval", "--json", "--rows", 50).out)["lengths"]
    assert [score["length"] for score in scores] == list(range(1, 11))
    assert scores[4] == {"length": 5, "right": 50, "rows": 50, "trained": True, "accuracy": 1.0}


def test_the_table_marks_lengths_that_were_never_trained():
    _, eight, nine = breach_command("eval", "--lengths", "8-9", "--rows", 20).out.splitlines()
    assert eight.split() == ["8", "100.0%", "20", "20"]
    assert nine.endswith("never trained on")


def test_an_experiment_lowers_the_accuracy():
    found = json.loads(breach_command("eval", "--json", "--lengths", 6, "--positions-off").out)
    assert found["lengths"][0]["accuracy"] < 0.1


def test_by_head_ranks_every_head():
    heads = json.loads(breach_command("eval", "--by-head", "--json").out)["heads"]
    assert len({each["head"] for each in heads}) == 24
    assert heads[0]["accuracy"] < heads[-1]["accuracy"]


def test_a_model_with_no_task_asks_for_data():
    result = breach_command("eval", "--weights", REPOSITORY / "tests/reference/foreign.safetensors")
    assert result.code == 2
    assert "--data" in result.err
