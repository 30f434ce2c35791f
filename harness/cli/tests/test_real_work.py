"""A pass needs work that was really done, and really measured."""

import json
import sys

import pytest
from conftest import BIN, costs, needs, row, unsanitized, workload

bundled = pytest.mark.skipif(not (BIN / "irfarm-compile").exists(), reason="needs the compiler")


@pytest.mark.parametrize(
    ("script", "status"),
    [
        (': "$output"', 3),
        ('[ $WHO = b ] || echo x > "$output"', 1),
        ('[ $WHO = a ] || echo x > "$output"', 3),
        ('echo x > "$output.d"; [ $WHO = b ] || echo x > "$output"', 1),
        ('touch "$output"; [ $WHO = b ] || echo x > "$output"', 1),
    ],
)
def test_an_output_that_is_not_written_is_no_pass(farm, script, status):
    farm.suite(workload(script))
    farm.run(status=3)
    failures = row(farm.compare(status=status)["cases"])["failures"]
    assert {each["status"] for each in failures} == {"no-output"}


@pytest.mark.parametrize(
    "script", ['echo x > "$output.o"', 'mkdir "$output"; echo x > "$output/o"', 'touch "$output"']
)
def test_outputs_of_other_shapes_count(farm, script):
    farm.suite(workload(script))
    farm.run()
    assert farm.compare()["complete"]


def test_the_outputs_size_is_shown_and_judged_on_request(farm):
    script = 'head -c $COST /dev/zero > "$output"'
    farm.suite(workload(script), subjects=costs(a=10, b=1000))
    farm.run()
    size = row(farm.compare()["unjudged"], phase="output size")
    assert (size["base"], size["head"]) == (10, 1000)
    farm.suite(workload(script, counters={'"output size"': "lower"}), subjects=costs(a=10, b=1000))
    farm.run()
    assert row(farm.compare(status=1)["cases"], phase="output size")["verdict"] == "regressed"


@needs("clang-19")
@pytest.mark.parametrize("compilers", [("clang-19", "clang-22"), ("gcc", "cc")])
def test_each_subject_precompiles_the_header_itself(farm, compilers):
    farm.write("p/common.h", "#include <stdio.h>\n#define ANSWER 42\n")
    farm.write("p/a.c", "int answer(void) { return ANSWER + EOF; }\n")
    farm.write(
        "p/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_library(p STATIC a.c)\n"
        "target_precompile_headers(p PRIVATE common.h)\n",
    )
    configure = ["cmake", "-S", "p", "-B", "b", f"-DCMAKE_C_COMPILER={compilers[0]}"]
    assert farm.execute([*configure, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]).returncode == 0
    assert farm.execute(["cmake", "--build", "b"]).returncode == 0
    command = ["{cc}", "{args}", "-c", "{input}", "-o", "{output}"]
    farm.suite(
        {"name": "w", "compile_commands": "b/compile_commands.json", "command": command},
        subjects={name: {"vars": {"cc": cc}} for name, cc in zip("ab", compilers, strict=True)},
    )
    farm.run()
    assert farm.compare()["complete"]
    assert not [each for each in farm.table("binaries") if each["path"].endswith(("gch", "pch"))]


@needs("valgrind")
@needs("clang-22")
def test_instructions_are_counted_in_a_program_with_dwarf_5(farm):
    farm.write("f.c", "int f(int x) { return x + 1; }\n")
    farm.write("g.c", "int g(int x) { return x + 2; }\n")
    source = """#include <stdlib.h>
    int main(void) { for (volatile long n = atol(getenv("COST")); n > 0; --n) {} }"""
    farm.compile("loop", source, "-gdwarf-5", "f.c", "g.c", compiler="clang-22")
    subjects = costs(a=1, b=3_000_000)
    farm.suite(
        workload(command=["./loop"]), subjects=subjects, metric="instructions", max_samples=8
    )
    farm.run()
    assert row(farm.compare(status=1)["cases"], metric="instructions")["ratio"] > 10


@needs("valgrind")
def test_a_failure_under_valgrind_shows_its_log(farm):
    farm.compile("trap", "int main(void) { __builtin_trap(); }")
    farm.suite(workload(command=["./trap"]), subjects={"a": {}}, metric="instructions")
    text = farm.run(status=3).stdout
    assert "Process terminating" in text or farm.table("machines")[0]["counters"]


@bundled
@needs("valgrind")
@unsanitized
def test_the_bundled_tools_can_be_counted(farm):
    sums = {"name": "w", "generator": "reductions", "sizes": [64], "target": "host"}
    farm.suite(sums, subjects={"a": {}}, metric="instructions", min_samples=1, max_samples=1)
    farm.run()
    assert (
        row(farm.compare("a", "a")["cases"], phase="run-total", metric="instructions")["head"] > 0
    )


@bundled
def test_device_time_where_nothing_ran_on_a_gpu_is_missing(farm):
    farm.write("m.mlir", "func.func @main() {\n  return\n}\n")
    farm.suite({"name": "w", "files": ["m.mlir"]}, metric="device")
    farm.env["CUDA_VISIBLE_DEVICES"] = ""
    farm.run(status=3)
    assert row(farm.compare(status=3)["cases"], metric="device")["verdict"] == "missing"


@unsanitized
def test_peak_memory_covers_every_process(farm):
    # Each holds its memory until all have theirs, and for some counts more.
    farm.write(
        "hold.py",
        "import os, sys, time\nheld = b'x' * (40 << 20)\n"
        "open(f'{sys.argv[1]}/{os.getpid()}', 'w')\n"
        "while len(os.listdir(sys.argv[1])) < 3: time.sleep(0.01)\ntime.sleep(0.5)\n",
    )
    script = f'{sys.executable} hold.py "$workdir" & ' * 3 + "wait"
    farm.suite(workload(script), subjects={"a": {}}, min_samples=1, max_samples=1)
    farm.run()
    assert 120 << 20 < farm.table("samples")[0]["peak_rss"] < 160 << 20


def replay(farm, a, b, status, **keys):
    """Compares two reports of Google Benchmark."""
    for side, rows in (("a", a), ("b", b)):
        entries = [{"time_unit": "ms"} | each for each in rows]
        farm.write(f"{side}.json", json.dumps({"benchmarks": entries}))
    command = ["sh", "-c", "cat $WHO.json"]
    farm.suite(workload(command=command, phases="google-benchmark", **keys), threshold="5%")
    farm.execute([BIN / "irfarm", "run", "suite.toml"])
    return farm.compare(status=status)


def took(name, cpu, wall=None, **counters):
    return {"name": name, "cpu_time": cpu, "real_time": wall or cpu, **counters}


@pytest.mark.parametrize("name", ["bm/manual_time", "bm/8/real_time", "waits"])
def test_a_benchmark_is_judged_on_the_wall_when_it_chose_that_or_waits(farm, name):
    result = replay(farm, [took(name, 1, 10)], [took(name, 1, 20)], status=1)
    assert row(result["cases"], phase=name, metric="wall")["ratio"] == pytest.approx(2)


def test_a_clock_that_the_benchmark_did_not_choose_raises_no_alarm(farm):
    replay(farm, [took("bm/manual_time", 1, 10)], [took("bm/manual_time", 2, 10)], status=0)


def test_skipped_dropped_and_added_benchmarks(farm):
    skipped = {"name": "wide", "skipped": True, "skip_message": "not on this CPU"}
    replay(farm, [took("x", 1), skipped], [took("x", 2), skipped], status=1)
    replay(farm, [took("x", 1), skipped], [took("x", 1), skipped], status=0)
    replay(farm, [took("x", 1)], [took("x", 1), took("wide", 1)], status=0)
    for head in ([took("x", 1)], [took("x", 1), skipped]):
        result = replay(farm, [took("x", 1), took("wide", 1)], head, status=3)
        assert row(result["cases"], phase="wide")["verdict"] == "missing"


def test_a_benchmark_with_only_aggregates_is_judged_on_its_mean(farm):
    def mean(time):
        kind = {"run_type": "aggregate", "aggregate_name": "mean", "run_name": "y"}
        return [took("x", 1), took("y_mean", time) | kind]

    assert row(replay(farm, mean(1), mean(3), status=1)["findings"])["phase"] == "y"


def test_a_benchmarks_counter_alarms_only_in_a_stated_direction(farm):
    sides = [took("x", 1, spills=10)], [took("x", 1, spills=20)]
    assert row(replay(farm, *sides, status=0)["unjudged"], phase="x.spills")["better"] == "neither"
    replay(farm, *sides, status=1, counters={"spills": "lower"})
    assert replay(farm, *sides, status=0, counters={"spills": "higher"})["verdict"] == "improved"


def test_a_phase_that_ends_in_total_is_an_ordinary_one(farm):
    result = replay(farm, [took("grand-total", 1)], [took("grand-total", 2)], status=1)
    assert row(result["findings"])["phase"] == "grand-total"
