"""What the shells offer on Tab."""

from pathlib import Path

import pytest
from conftest import IRFARM, needs, workload

SCRIPTS = Path(__file__).parents[1] / "completion"
SHELLS = {
    "bash": '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _irfarm "$1"; '
    'eval "set -- ${COMPREPLY[*]}"; for word; do echo "$word"; done',
    "zsh": 'compset() { }; compadd() { for word in "${(@P)2}"; print -r -- $word }; '
    'words=("$@") CURRENT=$#; . "$0"',
}


@pytest.fixture(params=["bash", pytest.param("zsh", marks=needs("zsh"))])
def offered(farm, request):
    shell = request.param
    command = [shell, "-c", SHELLS[shell], SCRIPTS / f"irfarm.{shell}", IRFARM]
    return lambda line: farm.execute([*command, *line.split(" ")]).stdout.splitlines()


def test_commands_options_choices_and_families(offered):
    assert offered("co") == ["compare"]
    assert {"run", "nightly", "doctor"} < set(offered(""))
    assert offered("run suite.toml --re") == ["--resume", "--rev"]
    assert offered("compare a b --format j") == ["json", "junit"]
    assert offered("generate red") == ["reductions"]


def test_an_option_that_is_joined_to_its_value(offered):
    for line in ("compare --format=j", "compare --format = j"):
        assert offered(line) == ["json", "junit"]
    assert offered("history --format =") == ["html", "json", "markdown", "text"]


def test_files_are_left_to_the_shell(offered):
    assert offered("run ") == offered("compare --store ") == offered("compare ") == []


def test_stored_subjects_stay_text(farm, offered):
    farm.suite(workload(), subjects={"a": {}, "b $(touch x)": {}})
    farm.run("--store", "kept")
    assert offered("compare --store kept a ") == ["a", "b $(touch x)"]
    assert offered("compare --store=kept a") == offered("compare --store = kept a") == ["a"]
    farm.env["HOME"] = str(farm.root)
    assert offered("compare --store ~/kept a") == ["a"]
    assert not (farm.root / "x").exists()
