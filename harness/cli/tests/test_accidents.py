"""What is no subject's fault is no regression, and hides none."""

import os
import signal

import pytest
from conftest import costs, counting, row, wait_until, workload


def fails_every(count, who="$WHO"):
    """A script that fails by a count of its side's executions."""
    return f"echo >> $WHO.count; [ $WHO != {who} -o $(($(wc -l < $WHO.count) % {count})) != 0 ]"


@pytest.mark.parametrize(("cost", "status"), [(10, 0), (1000, 1)])
def test_flakes_on_both_sides_are_reported_and_decide_nothing(farm, cost, status):
    flaky = counting(before=f"{fails_every(5)} || exit 9")
    farm.suite(flaky, subjects=costs(a=10, b=cost), min_samples=8, max_samples=8)
    farm.run()
    result = farm.compare(status=status)
    assert result["complete"]
    assert {each["subject"] for each in result["flakes"]} == {"a", "b"}


def test_a_head_that_alone_fails_now_and_then_regresses(farm):
    farm.suite(workload(fails_every(4, "b")), min_samples=6, max_samples=None)
    farm.run(status=3)
    failed = row(farm.compare(status=1)["cases"], verdict="regressed")
    assert "against 0 in" in row(failed["failures"], subject="b")["message"]


def test_a_suspended_sample_is_taken_again(farm):
    script = "[ -e seen ] || { touch seen; until [ -e go ]; do sleep 0.01; done; }"
    farm.suite(workload(script), timeout="2s")
    job = farm.start()
    wait_until((farm.root / "seen").exists)
    stopped = farm.processes()
    for number, pause in ((signal.SIGSTOP, ["sleep", "2.5"]), (signal.SIGCONT, ["touch", "go"])):
        farm.execute(["kill", f"-{int(number)}", *map(str, stopped)])
        farm.execute(pause)
    assert job.wait() == 0
    assert {each["status"] for each in farm.table("samples")} == {"ok"}
    assert max(each["wall"] for each in farm.table("samples")) < 2.5


@pytest.mark.parametrize("descriptors", range(8, 26, 3))
def test_a_lack_of_descriptors_blames_no_subject(farm, descriptors):
    farm.suite(workload(command=["true"]))
    farm.start(under=["prlimit", f"--nofile={descriptors}"]).wait()
    for path in farm.run_files():
        assert {each["status"] for each in farm.table("samples", path)} <= {"ok"}


def library(farm, name, value):
    farm.compile(name, f"int value(void) {{ return {value}; }}", "-shared", "-fPIC")


def with_library(farm, script):
    """A subject that loads a library, and then runs a script."""
    library(farm, "libvalue.so", 0)
    library(farm, "newer.so", 1)
    source = "int value(void), system(const char*);\nint main(int, char** w) "
    source += "{ value(); return system(w[1]) != 0; }"
    farm.compile("tool", source, "-std=c2x", "-L.", "-lvalue", f"-Wl,-rpath,{farm.root}")
    farm.suite(workload(command=["./tool", script]), min_samples=6, max_samples=6)


def test_a_library_that_changes_during_the_run_stops_it(farm):
    with_library(farm, "echo >> log; [ $(wc -l < log) != 7 ] || sh swap")
    farm.write("swap", "mv newer.so libvalue.so")
    assert "libvalue.so changed during the run" in farm.run(status=3).stderr
    assert len(farm.table("samples")) <= 6


@pytest.mark.parametrize("changes", [False, True])
def test_a_run_is_resumed_only_with_the_same_libraries(farm, changes):
    with_library(farm, "echo >> log; [ $(wc -l < log) -lt 5 -o -e go ] || sleep 100")
    job = farm.start()
    wait_until(lambda: len(farm.lines("log")) >= 5)
    job.terminate()
    assert job.wait() == 3
    farm.write("go", "")
    if changes:
        os.rename(farm.root / "newer.so", farm.root / "libvalue.so")
    assert ("resuming run" in farm.run("--resume").stderr) != changes


def test_bisect_measures_again_after_a_script_has_changed(project):
    farm = project.farm
    suite = (farm.root / "suite.toml").read_text()
    farm.write("suite.toml", suite.replace('["{prefix}/tool"', '["sh", "wrap.sh", "{prefix}/tool"'))
    farm.write("wrap.sh", ". ./helper.sh")
    farm.write("helper.sh", 'exec "$1" other "$3" "$4"')
    project.commit()
    culprit = project.commit(w=300)
    assert project.bisect(status=0)["outcome"] == "none"
    calls = len(farm.lines("calls"))
    project.bisect(status=0)
    assert len(farm.lines("calls")) == calls
    farm.write("helper.sh", 'exec "$@"')
    assert project.bisect()["culprit"] == culprit
