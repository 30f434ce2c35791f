"""`compare` takes each case's newest evidence, and does not pass on evidence in doubt."""

import json

import pytest
from conftest import SOLO, costs, counting, report, row, workload


def measure(farm, *revisions, more=()):
    farm.run(*[word for each in revisions for word in ("--rev", each)], *more)


def test_a_narrow_run_hides_nothing(farm):
    farm.suite(counting(name="slow"), counting(100, name="same"), subjects=costs(a=100, b=2000))
    farm.run()
    farm.run("--only", "same")
    cases = farm.compare(status=1)["cases"]
    assert row(cases, workload="slow", phase="work")["verdict"] == "regressed"


def test_a_branch_that_has_moved_does_not_pass(farm, project):
    measured = project.commit()
    measure(farm, project.first, "main")
    assert farm.compare(project.first, "main")["doubts"] == []
    project.commit(w=100)
    assert "is now" in farm.compare(project.first, "main", status=3)["doubts"][0]
    farm.compare(project.first, measured)


def test_a_work_tree_that_was_edited_does_not_pass(farm, project):
    farm.write("repo/costs/mine", "w 0\n")
    measure(farm, "HEAD", "WORKTREE")
    farm.compare("HEAD", "WORKTREE")
    farm.write("repo/costs/mine", "w 100\n")
    assert "edited" in farm.compare("HEAD", "WORKTREE", status=3)["doubts"][0]


def test_a_damaged_newer_run_does_not_pass(farm):
    farm.suite(counting(100))
    farm.run()
    (older,) = farm.run_files()
    farm.run()
    (newer,) = set(farm.run_files()) - {older}
    newer.write_bytes(newer.read_bytes()[:2000])
    assert newer.name in farm.compare(status=3)["doubts"][0]


def test_two_suites_with_those_subjects_do_not_pass(farm):
    for name, cost in (("first", 2000), ("second", 100)):
        farm.suite(counting(), subjects=costs(a=100, b=cost))
        (farm.root / "suite.toml").rename(farm.root / f"{name}.toml")
        farm.cli("run", f"{name}.toml")
    assert "--suite" in farm.compare(status=3)["doubts"][0]
    farm.compare("a", "b", "--suite", "first", status=1)
    farm.compare("a", "b", "--suite", "second")


def test_commits_are_compared_through_the_pairs_between_them(farm, project):
    middle, last = project.commit(w=-40), project.commit(w=-40)
    measure(farm, project.first, middle)
    # The second run's machine is slower by half.
    script = farm.root / "build.sh"
    script.write_text(script.read_text() + "sed -i 's/1000 + sum/1.5 * (1000 + sum)/' $1/tool\n")
    measure(farm, middle, last)
    result = farm.compare(project.first, last)
    assert (result["basis"], result["verdict"]) == ("chained", "improved")
    assert row(result["cases"], phase="pass")["ratio"] == pytest.approx(0.92, abs=0.01)


def test_one_imported_benchmark_that_doubles_among_many_regresses(farm):
    for subject in ("a", "b"):
        rows = [
            {"name": f"b{index}", "cpu_time": 100 + index + repetition, "time_unit": "ns"}
            for index in range(150)
            for repetition in range(5)
        ]
        for each in rows[:5] if subject == "b" else []:
            each["cpu_time"] *= 2
        # In two files and two commands, which add up.
        for part in (rows[:400], rows[400:]):
            farm.write("part.json", json.dumps({"benchmarks": part}))
            farm.cli("import", "part.json", "--subject", subject)
    cases = farm.compare(status=1)["cases"]
    assert len(cases) == 150
    assert [each["workload"] for each in cases if each["verdict"] == "regressed"] == ["b0"]


def test_a_narrow_run_of_a_branch_that_moved_hides_nothing(farm, project):
    project.suite(workloads=["a", "b"])
    project.commit(b=100)
    measure(farm, project.first, "main")
    project.commit()
    measure(farm, project.first, "main", more=["--only", "a"])
    cases = farm.compare(project.first, "main", status=3)["cases"]
    assert row(cases, workload="b")["verdict"] == "missing"


@pytest.mark.parametrize("rebuilt", ["a", "b"])
def test_a_program_that_was_rebuilt_does_not_pass(farm, rebuilt):
    for name in "ab":
        farm.write(name, f"#!/bin/sh\n: {name}", executable=True)
    subjects = {name: {"vars": {"tool": str(farm.root / name)}} for name in "ab"}
    farm.suite(workload(command=["{tool}"]), subjects=subjects)
    farm.run()
    farm.compare()
    farm.write(rebuilt, "#!/bin/sh\n: again", executable=True)
    assert "has changed" in farm.compare(status=3)["doubts"][0]


def test_imported_files_that_differ_in_a_column_are_not_pooled(farm):
    for level in ("O0", "O2"):
        farm.write(f"{level}.csv", f"workload,opt,value,unit\nw,{level},100,ms\n")
    farm.cli("import", "O0.csv", "O2.csv", "--subject", "a")
    names = [each["workload"] for each in farm.compare("a", "a")["cases"]]
    assert names == ["w opt=O0", "w opt=O2"]


@pytest.mark.parametrize(("slower", "status"), [(1500, 3), (1020, 0)])
def test_a_probable_regression_is_no_pass(farm, slower, status):
    """Two pairs that differ by a percent make 50% likely but not sure, and cannot rule out 2%."""
    turn = "$(echo >> $WHO.calls; wc -l < $WHO.calls) % 2"
    entry = {"name": "pass", "cpu_time": f"=$((COST + (COST > 1000) * 12 * ({turn})))"}
    quiet = workload(report({"benchmarks": [entry]}), phases="google-benchmark", **SOLO)
    farm.suite(quiet, subjects=costs(a=1000, b=slower), threshold="2%")
    farm.run()
    assert farm.compare(status=status)["verdict"] == "inconclusive"
    text = farm.cli("compare", "a", "b", status=status).stdout
    assert ("probably regressed" in text) == (status == 3)
