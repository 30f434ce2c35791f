"""Two commands, without a suite."""

import json

import pytest
from conftest import row

QUICK = ["--max-samples", 2, "--threshold", "900%"]


def test_a_far_slower_command_regresses_and_nothing_is_left(farm):
    slow = "awk 'BEGIN { for (i = 0; i < 3e6; i++) sum += i }'"
    result = json.loads(farm.cli("ab", "true", slow, "--format", "json", status=1).stdout)
    total = row(result["cases"], phase="total", metric="cpu")
    assert (result["base"], result["head"], total["verdict"]) == ("A", "B", "regressed")
    assert f"B is {slow}" in result["notes"]
    assert [path.name for path in farm.root.iterdir()] == ["tmp"]
    assert not list(farm.scratch.iterdir())


def test_words_are_passed_as_typed_in_the_current_folder(farm):
    result = farm.cli("ab", "touch '{a} $b'", 'touch "c d" e', *QUICK)
    assert {path.name for path in farm.root.iterdir()} == {"tmp", "{a} $b", "c d", "e"}
    assert "B against A\n" in result.stdout


@pytest.mark.parametrize("command", ["echo x | cat >> out", "X=x sh -c 'echo $X >> out'"])
def test_shell_syntax_gets_a_shell(farm, command):
    farm.cli("ab", "cd .", command, *QUICK, "--warmup", 3)
    assert farm.lines("out") == ["x"] * 7


def test_a_command_that_fails(farm):
    assert "| why" in farm.cli("ab", "true", "echo why >&2; exit 4", status=1).stdout
    assert "status 4" in farm.cli("ab", "exit 4", "true", status=3).stdout


@pytest.mark.parametrize(
    "line",
    [
        "false &> log",
        "false | cat",
        "false; true",
        "false & wait",
        "false &",
        "time false",
        "false && true; true",
        "cd nowhere && true; cd .",
        "cat <(false)",
        "echo $(false)",
        "(false & wait)",
        "false & exit 0",
        "echo | while read -r x; do no-such-program & wait; done",
        "(false; true) && true",
    ],
)
def test_no_failure_is_lost(farm, line):
    farm.cli("ab", "true", line, *QUICK, status=1)


@pytest.mark.parametrize(
    "line",
    [
        "yes | head -1",
        "false || true",
        "[[ 1 ]]",
        "cat <(echo {a,b})",
        "sleep 9 & kill $!",
        "! false",
        "test -e absent && false; true",
        "x=$(false) || true",
        "true && yes | head -1; true",
        "if false; then :; fi && true",
        "true && true & true && wait",
    ],
)
def test_shell_habits_work(farm, line):
    farm.cli("ab", line, line, *QUICK)


def test_prepare_runs_before_every_execution(farm):
    farm.cli("ab", "rm made", "rm made", "--prepare", "touch made", *QUICK)


def test_samples_are_kept_on_request(farm):
    farm.cli("ab", "true", "true", *QUICK, "--store", "results", "--pairing", "interleaved")
    assert row(farm.compare("A", "B")["cases"], metric="cpu")["pairing"] == "interleaved"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["true"], "B is required"),
        (["true", " "], "empty"),
        (["true", "no-such-program x"], "'no-such-program'"),
        (["true", "echo 'x"], "unclosed quote"),
        (["true", "true", "--threshold", "soon"], "--threshold"),
        (["true", "true", "--min-samples", "9", "--max-samples", "3"], "above"),
    ],
)
def test_mistakes(farm, arguments, cause):
    assert cause in farm.cli("ab", *arguments, status=2).stderr
