"""irfarm works whatever state its parent starts it in."""

import pytest
from conftest import workload


@pytest.mark.parametrize(("closing", "status"), [("<&- 2>&-", 0), ("<&- >&- 2>&-", 3)])
def test_closed_streams_do_not_harm_a_run(farm, closing, status):
    farm.suite(workload())
    farm.run(under=["sh", "-c", f'exec "$@" {closing}', "sh"], status=status)
    assert farm.table("run")[0]["complete"]
    assert [sample["status"] for sample in farm.table("samples")] == ["ok"] * 8


def test_git_runs_although_sigchld_was_ignored(farm):
    farm.suite(workload())
    with open(farm.root / "suite.toml", "a") as suite:
        suite.write('[build]\ncache = "cache"\ncommand = ["touch", "{prefix}/tool"]\n')
    farm.execute(["git", "init"])
    farm.run("--rev", "WORKTREE", under=["env", "--ignore-signal=CHLD"])
    assert [subject["name"] for subject in farm.table("subjects")] == ["a@WORKTREE", "b@WORKTREE"]
