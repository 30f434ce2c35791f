"""Hardware counters, and the time reports of GCC and LLVM, from a suite to a verdict."""

import json

import pytest
from conftest import needs, row

# Turns each hardware event into the task's clock, which every kernel can count.
STAND_IN = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>

long syscall(long number, long a, long b, long c, long d, long e, long f) {
  long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
  if (number == SYS_perf_event_open) {
    if (getenv("NO_COUNTERS"))
      return errno = ENOENT, -1;
    ((struct perf_event_attr*)a)->type = PERF_TYPE_SOFTWARE;
    ((struct perf_event_attr*)a)->config = PERF_COUNT_SW_TASK_CLOCK;
  }
  return real(number, a, b, c, d, e, f);
}
"""
SPIN = "int main(int n, char** w) { for (volatile long i = atol(w[1]); i; --i); }"
CYCLES = ["ab", "./spin 200000", "./spin 40000000", "--metric", "cycles", "--threshold", "100%"]


@pytest.fixture
def counted(farm):
    farm.compile("spin", "#include <stdlib.h>\n" + SPIN)
    farm.compile("counters.so", STAND_IN, "-shared", "-fPIC", "-w")
    farm.env["LD_PRELOAD"] = str(farm.root / "counters.so")
    return farm


def test_cycles_are_judged(counted):
    if "through perf_event_open" not in counted.cli("doctor").stdout:
        pytest.skip("it needs hardware counters, or at least perf events")
    result = json.loads(counted.cli(*CYCLES, "--format", "json", status=1).stdout)
    total = row(result["cases"], metric="cycles")
    assert (total["verdict"], total["unit"]) == ("regressed", "cycles")
    assert total["ratio"] > 5


def test_cycles_without_counters_are_refused(counted):
    counted.env["NO_COUNTERS"] = "1"
    assert "hardware counters are unavailable" in counted.cli(*CYCLES, status=2).stderr


def test_imported_cycles_are_judged(farm):
    for subject, count in ("a", 1e9), ("b", 4e9):
        farm.write("in.csv", f"workload,metric,value\nw,cycles,{count}\n")
        farm.cli("import", "in.csv", "--subject", subject)
    assert row(farm.compare(status=1)["cases"], metric="cycles")["verdict"] == "regressed"


@needs("clang-22")
@pytest.mark.parametrize(
    ("compiler", "phases", "phase"),
    [("gcc", "gcc-time-report", "phase setup"), ("clang-22", "llvm-time-passes", "SROAPass")],
)
def test_a_compilers_own_report_gives_phases(farm, compiler, phases, phase):
    farm.write("a.c", "int twice(int n) { return 2 * n; }\n")
    command = [compiler, "-O2", "-ftime-report", "-c", "{input}", "-o", "{output}"]
    farm.suite({"name": "w", "files": ["a.c"], "command": command, "phases": phases})
    farm.run()
    series = row(farm.table("series"), phase=phase, metric="cpu")
    assert series["tick"] == (0.01 if compiler == "gcc" else 0)
