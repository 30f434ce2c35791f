"""`run --rev`, on a repository of the test's own."""

import os

import pytest
from conftest import needs, row

SUBJECTS = '[[subjects]]\nname = "x"\n[[subjects]]\nname = "y"\nvars = {tool = "{prefix}/tool"}\n'


def test_two_revisions_are_built_once_and_compared(farm, project):
    slow = project.commit("Slow it: $(touch ran) \x1b[31m", w=100)
    report = farm.run("--rev", "HEAD~1", "--rev", "main").stdout
    assert "REGRESSED: main against HEAD~1" in report
    assert "$(touch ran) \\x1b[31m" in report
    for base, head in [("HEAD~1", "main"), (project.first[:8], slow)]:
        found = farm.compare(base, head, status=1)
        assert row(found["cases"], phase="pass")["ratio"] == pytest.approx(1.1, abs=0.005)
        assert found["head_revision"]["commit"] == slow
    farm.run("--rev", project.first, "--rev", slow)
    assert sorted(project.builds()) == sorted([project.first, slow])
    assert not project.git("status", "--porcelain")


def test_a_range_goes_on_past_a_revision_that_does_not_build(farm, project):
    broken, last = project.commit(broken=True), project.commit()
    assert "a missing semicolon" in farm.run("--rev", f"{project.first}..main", status=3).stdout
    assert farm.compare(project.first, last)["verdict"] == "unchanged"
    found = farm.compare(project.first, broken, status=3)
    assert found["verdict"] == "failed"
    assert "a missing semicolon" in found["head_revision"]["build_log"]


def test_the_first_that_builds_is_the_baseline(farm, project):
    broken, base, head = project.commit(broken=True), project.commit(), project.commit(w=100)
    farm.run("--rev", f"{broken}..{head}", status=3)
    assert farm.compare(base, head, status=1)["basis"] == "paired"


def test_a_run_in_which_nothing_builds_is_still_stored(farm, project):
    broken = project.commit(broken=True)
    assert "did not build" in farm.run("--rev", broken, status=3).stdout
    assert "semicolon" in row(farm.table("subjects"), commit=broken)["build_log"]


def test_a_build_without_the_program_counts_as_failed(farm, project):
    (project.folder / "tool").chmod(0o644)
    project.commit()
    report = farm.run("--rev", "HEAD~1", "--rev", "HEAD", status=3).stdout
    assert "installed no program {prefix}/tool" in report


def test_uncommitted_work_is_compared_and_left_alone(farm, project):
    farm.write("repo/costs/new", "w 100\n")
    farm.run("--rev", "HEAD", "--rev", "WORKTREE")
    assert farm.compare("HEAD", "WORKTREE", status=1)["verdict"] == "regressed"
    assert project.git("status", "--porcelain") == "?? costs/new"


def test_listed_subjects_are_crossed_with_revisions(farm, project):
    project.commit(w=100)
    project.suite(more=SUBJECTS)
    farm.run("--rev", "HEAD~1", "--rev", "HEAD")
    names = [each["name"] for each in farm.table("subjects")]
    assert names == ["x@HEAD~1", "y@HEAD~1", "x@HEAD", "y@HEAD"]
    assert farm.compare("y@HEAD~1", "y@HEAD", status=1)["basis"] == "chained"
    assert len(project.builds()) == 2


@needs("mpirun")
def test_ranks_build_at_once_and_measure_afterwards(farm, project):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("builds share no core")
    project.commit()
    meet = 'until [ "$(wc -l < "$2/builds")" = 2 ]; do sleep 0.01; done; [ ! -e "$2/calls" ]\n'
    farm.write("build.sh", (farm.root / "build.sh").read_text() + meet)
    farm.run("--rev", "HEAD~1..HEAD", "-n", 2)


def test_a_dry_run_builds_nothing(farm, project):
    project.commit("The title")
    listing = farm.run("--rev", "HEAD~1..", "--dry-run").stdout
    assert "The title" in listing
    assert "not in the cache: 2" in listing
    assert not project.builds()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--rev", "absent"], "absent"),
        (["--rev=--output=ran"], "--output=ran"),
        (["--rev", "HEAD", "--rev", "HEAD"], "twice"),
        (["--rev", "HEAD", "--only", "z"], "matches no workload"),
    ],
)
def test_mistakes_come_before_any_build(farm, project, arguments, cause):
    assert cause in farm.run(*arguments, status=2).stderr
    assert not project.builds()


def test_a_suite_that_needs_a_build_asks_for_a_revision(farm, project):
    assert "give --rev" in farm.run(status=2).stderr
    assert "give --rev" in farm.run("--dry-run", status=2).stderr
