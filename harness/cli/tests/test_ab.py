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
        ([], "A is required"),
        (["true", " "], "empty"),
        (["true", "no-such-program x"], "'no-such-program'"),
        (["true", "echo 'x"], "unclosed quote"),
        (["true", "true", "--threshold", "soon"], "--threshold"),
        (["true", "true", "--min-samples", "9", "--max-samples", "3"], "above"),
    ],
)
def test_mistakes(farm, arguments, cause):
    assert cause in farm.cli("ab", *arguments, status=2).stderr


BUSY = "awk 'BEGIN { for (i = 0; i < {n}; i++) sum += i }'"


def answer(farm, *arguments, status=0):
    return json.loads(farm.cli("ab", *arguments, "--format", "json", status=status).stdout)


def test_one_command_is_measured_and_three_are_judged_against_the_first(farm):
    assert farm.cli("ab", "true", *QUICK).stdout.startswith("MEASURED: A alone")
    commands = ["true", "true x", BUSY.replace("{n}", "3e6"), "--threshold", "900%"]
    result = answer(farm, *commands, status=1)
    assert (result["head"], result["verdict"]) == ("C", "regressed")
    assert [each["head"] for each in result["comparisons"]] == ["B", "C"]
    junit = farm.cli("ab", *commands, "--format", "junit", status=1).stdout
    assert junit.count("<testsuite ") == 2


def test_parameters_reach_commands_and_their_own_prepare(farm):
    prepare = ["-p", "touch 'pa{v}'", "-p", "touch 'pb{v}'"]
    lists = ["-L", "v", "-x,y\\,z", "-P", "n", 2, 4, "-D", 2]
    result = answer(farm, "touch a{v}{n}", "touch b{v}{n} {{other}}", *prepare, *lists, *QUICK)
    made = {f"{side}{v}{n}" for side in "ab" for v in ("-x", "y,z") for n in (2, 4)}
    made |= {"pa-x", "pay,z", "pb-x", "pby,z", "{{other}}", "tmp"}
    assert {path.name for path in farm.root.iterdir()} == made
    assert row(result["cases"], workload="v=-x n", size=4, metric="cpu")["samples"] == 2


def test_a_lone_command_compares_its_own_variants(farm):
    result = answer(farm, "true {flags}", "-L", "flags", "-O1 -g,-O2", *QUICK)
    assert (result["base"], result["head"]) == ("flags=-O1 -g", "flags=-O2")
    result = answer(farm, "true {version}", "-L", "version", "16,19,22", *QUICK)
    assert [each["head"] for each in result["comparisons"]] == ["version=19", "version=22"]


@pytest.mark.parametrize("guard", ["", "test {n} != 1; "])
def test_a_numeric_scan_gives_an_exponent(farm, guard):
    square = guard + BUSY.replace("{n}", "{n} * {n}")
    (growth,) = answer(farm, square, "-L", "n", "600,1500,3200,3400")["scaling"][:1]
    assert 1.3 < growth["head_exponent"] < 2.7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["true", "-P", "n", 1, 3], "no command holds {n}"),
        (["true {n}", "-P", "n", 1, "1e9"], "-D sets a larger step"),
        (["true {n}", "-P", "n", "a", "b"], "-L takes words"),
        (["true {n}", "-L", "n", "a,a"], "given twice"),
        (["true", "true", "true", "-p", "true", "-p", "true"], "once for each command"),
    ],
)
def test_bad_parameters_are_refused(farm, arguments, message):
    assert message in farm.cli("ab", *arguments, status=2).stderr
