"""What a subject sees, and what is recorded about it."""

import math
import os
import shutil
import sys

import pytest
from conftest import BIN, SOLO, costs, needs, row, shell, unsanitized, workload


@needs("mlir-opt-22")
@pytest.mark.parametrize("form", ["text", "json"])
def test_mlir_timing(farm, form):
    command = ["mlir-opt-22", "--cse", "--mlir-timing", f"--mlir-output-format={form}", "{input}"]
    farm.suite(workload(command=command, sizes=[3000], phases="mlir-timing"), pairing="auto")
    farm.run()
    result = farm.compare()
    assert row(result["cases"] + result["unjudged"], phase="Parser", metric="wall")["head"] > 0
    assert {each["mode"] for each in farm.table("samples")} == {"interleaved", "duet"}


@needs("clang-22")
@pytest.mark.parametrize("flag", ["-ftime-trace", "-ftime-trace={metrics}"])
def test_time_trace(farm, flag):
    command = ["clang-22", "-c", flag, "{input}", "-o", "{output}"]
    farm.suite(workload(generator="llvm-functions", command=command, phases="time-trace"))
    farm.run()
    result = farm.compare()
    rows = result["cases"] + result["unjudged"]
    assert row(rows, phase="ExecuteCompiler", metric="wall")["head"] > 0


def test_google_benchmark_on_standard_output_has_its_units_converted(farm):
    for name, time, unit in (("a", 990, "ns"), ("b", 99, "us")):
        entry = f'"name": "bm", "real_time": {time}, "cpu_time": {time}, "time_unit": "{unit}"'
        farm.write(f"{name}.json", '{"benchmarks": [{' + entry + ', "odd": NaN}]}')
    farm.suite(workload(command=["sh", "-c", "cat $WHO.json"], phases="google-benchmark"))
    farm.run()
    assert row(farm.compare(status=1)["cases"], phase="bm")["ratio"] == pytest.approx(100)


def test_an_unreadable_report_fails_the_case(farm):
    farm.suite(workload('echo "{" > "$metrics"', phases="irfarm"))
    farm.run(status=3)
    assert {each["status"] for each in farm.table("samples")} == {"unreadable"}


@needs("valgrind")
def test_instructions_are_counted_with_or_without_hardware_counters(farm):
    command = ["sh", "-c", "while [ $COST -gt 0 ]; do COST=$((COST - 1)); done"]
    farm.suite(workload(command=command), subjects=costs(a=1, b=3000), metric="instructions")
    text = farm.run().stdout
    simulated = not farm.table("machines")[0]["counters"]
    assert ("cachegrind" in text) == simulated
    assert all(math.isnan(each["cpu"]) == simulated for each in farm.table("samples"))
    if simulated:
        assert row(farm.compare(status=1)["cases"], metric="instructions")["ratio"] > 10


def test_warmups_are_not_samples(farm):
    farm.suite(workload("echo $WHO >> log", warmup=3, **SOLO))
    farm.run()
    assert sorted(farm.lines("log")) == ["a"] * 5 + ["b"] * 5
    assert len(farm.table("samples")) == 4


def test_the_check_sees_the_output_of_its_own_sample(farm):
    script = '[ ! -e "$output" ] && echo $WHO > "$output"'
    right = workload(script, "right", check=shell('grep -x $WHO "$output"'))
    wrong = workload(script, "wrong", check=shell('grep -x a "$output"'))
    farm.suite(right, wrong, pairing="duet")
    farm.run(status=3)
    cases = farm.compare(status=1)["cases"]
    assert row(cases, workload="right", metric="cpu")["samples"] == 2
    assert row(row(cases, workload="wrong")["failures"], subject="b")["status"] == "wrong-answer"


@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=needs("mpirun"))])
def test_both_sides_are_pinned_alike_and_see_no_mpi(farm, ranks):
    script = (
        "env > env.$WHO; echo > $output; "
        "echo $input$output$metrics $(wc -c < /proc/$$/environ) >> lengths; "
        "grep Cpus_allowed_list /proc/self/status | cut -f2 >> cores"
    )
    subjects = {"a": {}, "long-name": {"env": {"EXTRA": "x" * 100}}}
    farm.suite(workload(script, **SOLO), subjects=subjects, min_samples=1, max_samples=1)
    farm.run("-n", ranks)
    assert not [line for line in farm.lines("env.a") if line.startswith(("OMPI_", "PMIX_", "PMI_"))]
    assert len({(len(line), line.split()[-1]) for line in farm.lines("lengths")}) == 1
    assert farm.lines("cores") == [each["cores"] for each in farm.table("samples")]
    assert len({int(core) for core in farm.lines("cores")}) == 1


@needs("mpirun")
def test_ranks_find_the_programs_and_libraries_that_the_user_would(farm):
    farm.env["PATH"] = f"{farm.root}/mine{os.pathsep}{farm.env['PATH']}"
    farm.env["LD_LIBRARY_PATH"] = f"{farm.root}/mine{os.pathsep}" + os.getenv("LD_LIBRARY_PATH", "")
    farm.suite(workload('echo "$PATH $LD_LIBRARY_PATH" >> log'))
    farm.run("-n", 2)
    assert set(farm.lines("log")) == {f"{farm.env['PATH']} {farm.env['LD_LIBRARY_PATH']}"}


def test_the_order_in_pairs_is_balanced_and_seeded(farm):
    farm.suite(workload("echo $WHO >> log", **SOLO), min_samples=12, max_samples=12)
    farm.run()
    order = farm.lines("log")
    assert order[::2].count("a") == order[::2].count("b") == 6
    farm.run()
    assert farm.lines("log") == order * 2


def test_a_duet_runs_both_sides_at_once(farm):
    script = "touch $WHO.here; until [ -e a.here -a -e b.here ]; do sleep 0.01; done"
    farm.suite(workload(script), pairing="duet", timeout="30s")
    farm.run()
    assert {each["mode"] for each in farm.table("samples")} == {"duet"}


def test_the_cpu_time_of_orphans_is_counted(farm):
    code = "import os, time\nif not os.fork():\n os.setsid()\n while time.process_time() < 0.3: 0"
    farm.suite(workload(command=[sys.executable, "-c", code]), subjects={"a": {}})
    farm.run()
    assert min(each["cpu"] for each in farm.table("samples")) > 0.29


@unsanitized
def test_a_small_subject_inherits_no_peak_memory(farm):
    large = workload("dd if=/dev/zero of=/dev/null count=1 bs=64M", "large")
    farm.suite(large, workload(name="small", command=["true"]))
    farm.run()
    assert row(farm.compare()["cases"], workload="small", metric="memory")["head"] < 8 << 20


@unsanitized
def test_copies_that_were_written_unalike_have_one_peak_memory(farm):
    content = (BIN / "irfarm").read_bytes()
    for name, piece in (("a", 4096), ("b", 1 << 20)):
        with farm.write(name, "", executable=True).open("wb", buffering=0) as file:
            for start in range(0, len(content), piece):
                file.write(content[start : start + piece])
    subjects = {name: {"vars": {"tool": f"./{name}"}} for name in "ab"}
    command = ["env", "{tool}", "--version"]
    farm.suite(workload(command=command), subjects=subjects, min_samples=8, max_samples=8)
    farm.run()
    memory = row(farm.compare()["cases"], metric="memory")
    assert abs(memory["head"] - memory["base"]) < 1 << 19


@unsanitized
def test_libraries_that_were_written_unalike_have_one_peak_memory(farm):
    source = """extern const char* find(void);
    int main(void) {
      int sum = 0;
      for (int at = 0; at < 16; ++at) sum += find()[at << 20];
      return sum - 1;
    }"""
    library = "static const char table[16 << 20] = {1}; const char* find(void) { return table; }"
    farm.compile("libtable.so", library, "-shared", "-fPIC")
    farm.compile("tool", source, "-L.", "-ltable")
    content = (farm.root / "libtable.so").read_bytes()
    for name, piece in (("a", 4096), ("b", 4 << 20)):
        with farm.write(f"{name}/libtable.so", "").open("wb", buffering=0) as file:
            for start in range(0, len(content), piece):
                file.write(content[start : start + piece])
    subjects = {name: {"env": {"LD_LIBRARY_PATH": name}} for name in "ab"}
    farm.suite(workload(command=["./tool"]), subjects=subjects, min_samples=8, max_samples=8)
    farm.run()
    memory = row(farm.compare()["cases"], metric="memory")
    assert abs(memory["head"] - memory["base"]) < 1 << 19


def two_shells(farm, script, threshold):
    """Subjects with a shell each. It logs its own file, and a file that it finds by that path."""
    for name in "ab":
        farm.write(f"{name}/share/who", name)
        shutil.copy("/bin/sh", farm.write(f"{name}/bin/sh", ""))
    log = 'own=$(readlink /proc/$$/exe); echo "$(cat "${{own%/*}}/../share/who") $own" >> log'
    subjects = {name: {"vars": {"sh": f"{name}/bin/sh"}} for name in "ab"}
    command = ["{sh}", "-c", f"{log}; {script}"]
    farm.suite(
        workload(command=command, **SOLO),
        subjects=subjects,
        threshold=threshold,
        max_samples=6,
        min_samples=6,
    )
    farm.run()
    return [line.split(" ", 1) for line in farm.lines("log")]


@pytest.mark.parametrize(("threshold", "is_copy"), [("0.5%", True), ("2%", False)])
def test_a_fine_threshold_runs_copies_that_find_their_neighbours(farm, threshold, is_copy):
    started = two_shells(farm, "true", threshold)
    assert sorted(who for who, _ in started) == ["a"] * 6 + ["b"] * 6
    assert all(path.endswith(f"{farm.root}/{who}/bin/sh") for who, path in started)
    assert {path.startswith(str(farm.scratch)) for _, path in started} == {is_copy}
    assert not list(farm.scratch.iterdir())


def test_each_pair_gets_new_copies(farm):
    two_shells(farm, 'stat -c %a "$own" >> modes; chmod 755 "$own"', "0.5%")
    assert farm.lines("modes") == ["700"] * 12


def test_a_program_that_fails_as_a_copy_is_measured_in_place(farm):
    two_shells(farm, '[ "$own" = "$PWD/$WHO/bin/sh" ]', "0.5%")
    assert [each["status"] for each in farm.table("samples")] == ["ok"] * 12
