"""What `compare` concludes, and its exit status."""

import json

import pytest
from conftest import costs, counting, report, row, timed, unsanitized, workload


def test_a_regression_fails_compare_but_not_run(farm):
    farm.suite(counting(), subjects=costs(a=3, b=300))
    assert farm.run().stdout.startswith("REGRESSED")
    work = row(farm.compare(status=1)["cases"], phase="work")
    assert (work["base"], work["head"], work["verdict"]) == (3, 300, "regressed")
    assert work["ratio"] == pytest.approx(100)

    reverse = row(farm.compare("b", "a")["cases"], phase="work")
    assert (reverse["base"], reverse["head"], reverse["verdict"]) == (300, 3, "improved")


def test_json_has_the_fields_of_the_contract(farm):
    farm.suite(counting(sizes=[10, 20, 40]), subjects=costs(a=1, b=1))
    farm.run()
    assert farm.cli("compare", "a", "b", "--format", "json", "-o", "out.json").stdout == ""
    result = json.loads((farm.root / "out.json").read_text())
    assert (result["schema"], result["base"], result["head"]) == (1, "a", "b")
    total = row(result["cases"], workload="w", size=40, file=None, phase="total", metric="cpu")
    assert total["interval"][0] <= total["ratio"] <= total["interval"][1]
    assert min(total["base"], total["head"]) > 0
    assert total["samples"] == 2
    scaling = row(result["scaling"], workload="w", phase="total", metric="cpu")
    assert {"base_exponent", "head_exponent", "interval", "superlinear"} <= scaling.keys()
    order = ["regressed", "failed", "missing", "inconclusive", "improved", "unchanged"]
    verdicts = [each["verdict"] for each in result["cases"] + result["scaling"]]
    assert result["verdict"] == min(verdicts, key=order.index)


def test_one_subject_is_measured_alone(farm):
    farm.suite(timed("size * size * 100", sizes=[10, 20, 40]), subjects={"a": {}})
    assert "worse than linear" in farm.run().stdout
    scaling = row(farm.compare("a", "a")["scaling"], phase="pass")
    assert scaling["head_exponent"] == pytest.approx(2, abs=0.05)
    assert scaling["base_exponent"] is None


def test_three_subjects_chain_through_the_baseline(farm):
    farm.suite(counting(), subjects=costs(a=1, b=2, c=200))
    text = farm.run().stdout
    assert "b against a" in text
    assert "c against a" in text
    result = farm.compare("b", "c", status=1)
    assert result["basis"] == "chained"
    assert row(result["cases"], phase="work")["ratio"] == pytest.approx(100)


def test_a_failing_third_subject_spoils_no_other_pair(farm):
    farm.suite(workload("[ $WHO != c ]"), subjects={"a": {}, "b": {}, "c": {}})
    farm.run(status=3)
    assert farm.compare("a", "b")["complete"]
    assert farm.compare("b", "c", status=1)["verdict"] == "regressed"


def test_separate_runs_are_compared_unpaired(farm):
    farm.suite(counting(), subjects=costs(a=1, b=100))
    farm.run("--subject", "a")
    farm.run("--subject", "b")
    assert row(farm.compare(status=1)["cases"], phase="work")["verdict"] == "regressed"
    assert "unpaired" in farm.cli("compare", "a", "b", status=1).stdout


def test_separate_runs_of_different_inputs_are_not_compared(farm):
    for seed, subject in enumerate("ab"):
        farm.suite(counting(seed=seed), subjects=costs(a=1, b=100))
        farm.run("--subject", subject)
    assert farm.compare(status=3)["verdict"] == "missing"


def test_the_newest_run_is_used_unless_another_is_named(farm):
    for cost in (100, 1):
        farm.suite(counting(), subjects=costs(a=1, b=cost))
        farm.run()
    farm.compare()
    farm.compare("a", "b", "--run", farm.run_files()[0].stem, status=1)
    farm.cli("compare", "a", "nobody", status=2)


def test_strict_refuses_inconclusive(farm):
    farm.suite(workload(), min_samples=1, max_samples=1)
    farm.run()
    assert farm.compare()["verdict"] == "inconclusive"
    farm.compare("a", "b", "--strict", status=3)


def test_strict_accepts_unchanged(farm):
    # The process's own time is not judged with this reader.
    entry = {"name": "bm", "iterations": 1, "real_time": 5, "cpu_time": 5, "time_unit": "ms"}
    farm.suite(workload(report({"benchmarks": [entry]}), phases="google-benchmark"))
    farm.run()
    assert farm.compare("a", "b", "--strict")["verdict"] == "unchanged"


@pytest.mark.parametrize(
    ("script", "verdict", "status"),
    [("[ $WHO = a ]", "regressed", 1), ("[ $WHO = b ]", "failed", 3), ("false", "failed", 3)],
)
def test_only_a_new_failure_is_a_regression(farm, script, verdict, status):
    farm.suite(workload(script))
    farm.run(status=3)
    assert farm.compare(status=status)["verdict"] == verdict


def test_a_regression_wins_over_incomplete(farm):
    farm.suite(counting(), workload("false", "broken"), subjects=costs(a=1, b=100))
    farm.run(status=3)
    assert not farm.compare(status=1)["complete"]


def test_a_counter_that_leaves_zero_regresses_even_if_it_varies(farm):
    counter = {"name": "spills", "value": "=$((COST * (100 + $(wc -l < log))))"}
    script = "echo >> log; " + report({"counters": [counter]})
    measure = {"threshold": "50%", "min_samples": 12, "max_samples": 12}
    farm.suite(workload(script, phases="irfarm"), subjects=costs(a=0, b=1), **measure)
    farm.run()
    assert row(farm.compare(status=1)["cases"], phase="spills")["verdict"] == "regressed"


@pytest.mark.parametrize(
    ("cost", "verdict"),
    [
        ("size * size * 1000", "regressed"),
        ("size * 30000", "unchanged"),
        ("size * 10000 + 50000", "unchanged"),
        ("size * (size > 30 ? 30000 : 10000)", "unchanged"),
    ],
    ids=["quadratic", "constant-factor", "start-up", "cache-step"],
)
def test_only_a_higher_exponent_is_a_scaling_regression(farm, cost, verdict):
    farm.suite(timed("$COST", sizes=[10, 20, 40]), subjects=costs(a="size * 10000", b=cost))
    farm.run()
    result = farm.compare(status=int(verdict == "regressed"))
    scaling = row(result["scaling"], phase="pass")
    assert scaling["verdict"] == verdict
    assert scaling["superlinear"] == (verdict == "regressed")


def test_a_cheap_phase_that_turns_quadratic_is_flagged(farm):
    subjects = costs(a="size * 100", b="size * size * 10000")
    farm.suite(timed("$COST", sizes=[10, 20, 40]), subjects=subjects)
    farm.run()
    assert row(farm.compare(status=1)["scaling"], phase="pass")["superlinear"]


def test_an_added_sleep_is_caught(farm):
    script = "if [ $WHO = b ]; then exec sleep 0.3; else exec sleep 0; fi"
    farm.suite(workload(script), pairing="auto", threshold="50%", min_samples=6, max_samples=60)
    farm.run()
    wall = row(farm.compare(status=1)["cases"], phase="total", metric="wall")
    assert (wall["verdict"], wall["pairing"]) == ("regressed", "interleaved")


@unsanitized
def test_memory_is_judged(farm):
    script = "dd if=/dev/zero of=/dev/null count=1 bs=$COST"
    farm.suite(workload(script), subjects=costs(a="1k", b="64M"), min_samples=8, max_samples=8)
    farm.run()
    memory = row(farm.compare(status=1)["cases"], metric="memory")
    assert memory["verdict"] == "regressed"
    assert memory["head"] > 64 << 20
