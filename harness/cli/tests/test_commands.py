"""The commands around a run, and the options that select from a suite."""

import re

import pytest
from conftest import workload

COMMANDS = ["run", "ab", "bisect", "nightly", "submit", "compare", "history", "acknowledge"]
COMMANDS += ["generate", "list", "init", "doctor"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(farm, command):
    assert re.search(rf"Example:\s+irfarm {command}", farm.cli(command, "--help").stdout)


def test_main_help_names_every_command(farm):
    text = farm.cli("--help").stdout
    assert "Example:" in text
    assert all(re.search(rf"^\s+{command}\s", text, re.MULTILINE) for command in COMMANDS)


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("comapre a b", "compare"),
        ("run absent.toml", "absent.toml"),
        ("run suite.toml -n 0", "ranks"),
        ("run suite.toml --deadline soon", "--deadline"),
        ("run suite.toml --subject hed", "'head'"),
        ("run suite.toml --only wrok", "'work'"),
        ("run suite.toml --store suite.toml", "suite.toml"),
        ("compare base head", "results"),
        ("generate chanis --size 1", "chains"),
        ("generate chains --size -1", "-1"),
        ("generate chains --size 9 --shard 2/2", "shard"),
        ("generate chains --size 9 --param lenght=2", "length"),
    ],
)
def test_bad_usage_is_status_2_and_runs_nothing(farm, arguments, hint):
    farm.suite(workload("touch ran", name="work"), subjects={"base": {}, "head": {}})
    assert hint in farm.cli(*arguments.split(), status=2).stderr
    assert not (farm.root / "ran").exists()


def test_init_writes_a_valid_commented_suite_and_never_overwrites(farm):
    farm.cli("init")
    assert any(line.startswith("#") for line in farm.lines("irfarm.toml"))
    assert "workload" in farm.cli("run", "irfarm.toml", "--dry-run").stdout
    farm.write("irfarm.toml", "mine")
    farm.cli("init", status=2)
    assert farm.lines("irfarm.toml") == ["mine"]


def test_list_shows_runs_newest_first(farm):
    assert "No runs" in farm.cli("list").stdout
    farm.suite(workload())
    farm.run()
    farm.run()
    listed = [line.split()[:2] for line in farm.cli("list").stdout.splitlines()[1:]]
    assert listed == [[path.stem, "finished"] for path in reversed(farm.run_files())]


def test_doctor_covers_the_machine(farm):
    labels = {line.split()[0] for line in farm.cli("doctor").stdout.splitlines()}
    assert {"cores", "counters", "GPUs", "MPI", "noise"} <= labels
    assert not list(farm.scratch.iterdir())


def test_generate_depends_on_seed_and_shard_alone(farm):
    def text(*more):
        return farm.cli("generate", "chains", "--size", 200, *more).stdout

    assert text("--seed", 1) == text("--seed", 1) != text("--seed", 2)
    assert text("--shard", "0/2") != text("--shard", "1/2")
    assert text("-o", "out.mlir") == ""
    assert (farm.root / "out.mlir").read_text() == text()


def test_the_list_of_families_gives_each_parameter_its_values(farm):
    listing = farm.cli("generate", "--list").stdout
    assert "layout=diamonds (diamonds, block)" in listing
    assert "window=8 (1 to 1000000)" in listing


def test_dry_run_prints_the_plan_and_touches_nothing(farm):
    farm.suite(workload("touch ran", sizes=[17, 34], shards=2))
    text = farm.run("--dry-run", "-n", 2).stdout
    assert text.count("17, 34") == 1
    assert "subject a (baseline)" in text
    assert not (farm.root / "ran").exists()
    assert not farm.store.exists()


@pytest.mark.parametrize(
    ("glob", "expected"),
    [("cs*", {"cse 10", "cse 20"}), ("*/20", {"cse 20", "dce 20"})],
)
def test_only_selects_cases(farm, glob, expected):
    names = ("cse", "dce")
    farm.suite(*(workload(f"echo {each} $size >> log", each, sizes=[10, 20]) for each in names))
    farm.run("--only", glob)
    assert set(farm.lines("log")) == expected


def test_subject_selects_and_sets_the_baseline(farm):
    farm.suite(workload("echo $WHO >> log"), subjects={"a": {}, "b": {}, "c": {}})
    assert "a against c" in farm.run("--subject", "c", "--subject", "a").stdout
    assert set(farm.lines("log")) == {"a", "c"}
