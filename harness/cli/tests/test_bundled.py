"""Workloads without a command, which use the bundled compiler and runtime."""

import shlex
from pathlib import Path

import pytest
from conftest import BIN, row

pytestmark = pytest.mark.skipif(
    not (BIN / "irfarm-compile").exists(), reason="this is a build of the harness alone"
)

TENSORS = {"name": "tensors", "generator": "tensors", "sizes": [8], "target": "host"}


def install_runtime(farm, script):
    """A subject with the real compiler, and a script in which $real is the real runtime."""
    real = shlex.quote(str(BIN / "irfarm-run"))
    farm.write("other/bin/irfarm-run", f"#!/bin/sh\nreal={real}\n{script}\n", executable=True)
    (farm.root / "other/bin/irfarm-compile").symlink_to(BIN / "irfarm-compile")
    return {"prefix": str(farm.root / "other")}


def test_compiling_and_executing_are_sampled_separately(farm):
    farm.suite(TENSORS | {"shards": 2})
    farm.run()
    steps = [each["step"] for each in farm.table("samples")]
    assert steps.count("compile") == steps.count("run") == 16
    result = farm.compare()
    phases = {each["phase"] for each in result["cases"] + result["unjudged"]}
    assert {"total", "parse", "codegen", "run-total", "load", "execute"} <= phases


def test_the_headline_says_which_step_moved(farm):
    hold = """awk 'BEGIN { s = "x"; for (i = 0; i < 28; i++) s = s s }'"""
    hungry = install_runtime(farm, f'{hold}; exec $real "$@"')
    subjects = {"a": {"prefix": str(BIN.parent)}, "b": hungry}
    farm.suite(TENSORS, subjects=subjects, min_samples=6, max_samples=6)
    assert "Memory to run regressed" in " ".join(farm.run("--no-explain").stdout.split())


@pytest.mark.parametrize(
    ("generator", "variants"),
    [
        ("inner-refs", [{"shape": shape} for shape in ("paths", "wide", "deep", "loops")]),
        ("async-loops", [{"shape": "wide"}, {"shape": "deep"}, {}, {"depth": 3}]),
        ("buffer-graphs", [{}, {"shape": "fan", "live": 2}, {"shape": "stencil", "copy_every": 1}]),
        (
            "reductions",
            [
                {"combiner": "mixed", "extent": 33},
                {"combiner": "mixed", "axis": "outer", "dynamic": "extent", "type": "f32"},
                {"combiner": "mixed", "axis": "full", "dynamic": "none", "body": 5, "extent": 7},
                {"axis": "full", "rows": 1, "body": 0},
            ],
        ),
        (
            "abstractions",
            [
                {},
                {"flow": "diamonds", "depth": 0, "markers": 0, "nesting": 3},
                {"nesting": 4, "depth": 5, "fields": 3, "markers": 3},
            ],
        ),
    ],
)
def test_current_and_legacy_algorithms_give_the_reference_answer(farm, generator, variants):
    legacy = [f"--legacy={name}" for name in ("verifier", "deabstraction", "scheduler")]
    once = {"generator": generator, "min_samples": 1, "max_samples": 1, "compile_args": ["-O0"]}
    once["target"] = "host"
    workloads = [
        # A size of 1 leaves the second shard empty.
        once | {"name": f"w{number}", "params": params, "sizes": [1, 41], "shards": 2}
        for number, params in enumerate(variants)
    ]
    farm.suite(*workloads, subjects={"current": {}, "legacy": {"compile_args": legacy}})
    farm.run()
    runs = [each["status"] for each in farm.table("samples") if each["step"] == "run"]
    assert len(runs) >= 8 * len(variants)
    assert set(runs) == {"ok"}


def test_the_known_regressions_show_on_their_counters(farm):
    suite = Path(__file__).parents[3] / "configs/known-regressions.toml"
    farm.write("suite.toml", suite.read_text().replace("max_samples = 18", "max_samples = 1"))
    farm.run("--only", "[abr]*")
    cases = farm.compare("current", "legacy", status=1)["cases"]
    edges = row(cases, workload="buffer-graphs", phase="teardown.stale_edges")
    assert (edges["base"], edges["verdict"]) == (0, "regressed")
    assert row(cases, workload="reductions", phase="codegen.ptx_bytes")["ratio"] > 4
    slots = row(cases, workload="abstractions", phase="deabstract.surviving_slots")
    assert (slots["base"], slots["head"], slots["verdict"]) == (0, slots["size"], "regressed")
    for counter in ("schedule.makespan", "schedule.exposed_latency"):
        assert row(cases, workload="async-loops", phase=counter)["verdict"] == "regressed"


def test_stop_after_executes_nothing(farm):
    farm.suite(TENSORS | {"stop_after": "verify"})
    farm.run()
    assert {each["step"] for each in farm.table("samples")} == {"compile"}
    assert "codegen" not in {each["phase"] for each in farm.table("series")}


@pytest.mark.parametrize(
    "spoil",
    [
        'printf wrong_wrong_ | dd of="$file" bs=1 seek=128 conv=notrunc',
        'truncate -s 100 "$file"',
        'rm "$file"',
    ],
    ids=["other-values", "truncated", "absent"],
)
def test_a_wrong_answer_is_a_failed_case(farm, spoil):
    script = f'"$real" "$@" || exit\nfor last; do file=${{last#@}}; done\n{spoil}'
    farm.suite(TENSORS, subjects={"a": {}, "b": install_runtime(farm, script)})
    farm.run(status=3)
    case = row(farm.compare(status=1)["cases"], phase="run-total")
    assert row(case["failures"], subject="b")["status"] == "wrong-answer"


def test_a_failure_of_the_runtime_can_be_reproduced(farm):
    farm.suite(TENSORS, subjects={"a": install_runtime(farm, '"$real" "$@" && exit 7')})
    farm.run(status=3)
    assert farm.execute(["sh", "-c", farm.table("failures")[0]["reproduce"]]).returncode == 7
