"""Shrinking with the real reducers, for a subject whose CPU time is fixed by its input's text."""

import shutil
import signal
import subprocess

import pytest
from conftest import IRFARM, PATIENCE, needs, wait_until

# With a third argument, it takes 80 ms for 60 of the word, and a quarter of that for half as many.
SUBJECT = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
static char text[1 << 20];
__attribute__((noinline)) void burn(double seconds) {
  while (clock() < seconds * CLOCKS_PER_SEC)
    for (volatile int step = 0; step < 100000; ++step) {}
}
int main(int count, char** words) {
  FILE* file = fopen(words[1], "r");
  if (!file) return 1;
  fread(text, 1, sizeof text - 1, file);
  double found = 0;
  for (char* at = text; (at = strstr(at, words[2])); ++at) ++found;
  if (count > 3) burn(atof(words[3]) + 0.08 * found * found / 3600);
  return 0;
}
"""


def function_in(suffix, name, operation, steps):
    if suffix == "mlir":
        head, tail = f"func.func @{name}(%v0: i32) -> i32 {{", f"  return %v{steps} : i32"
        step = "  %v{1} = arith.{2}i %v{0}, %v{0} : i32"
    elif suffix == "ll":
        head, tail = f"define i32 @{name}(i32 %v0) {{", f"  ret i32 %v{steps}"
        step = "  %v{1} = {2} i32 %v{0}, %v{0}"
    else:
        head, tail = f"int {name}(int v0) {{", f"  return v{steps};"
        step = "  int v{1} = {2}(v{0});"
    body = [step.format(index, index + 1, operation) for index in range(steps)]
    return "\n".join([head, *body, tail, "}", ""])


def write_input(farm, suffix):
    """One function of ten has 60 multiplications."""
    functions = [function_in(suffix, f"quick{index}", "add", 3) for index in range(9)]
    functions.insert(6, function_in(suffix, "slow", "mul", 60))
    start = "int add(int);\nint mul(int);\n" if suffix == "i" else ""
    return farm.write(f"big.{suffix}", start + "".join(functions))


def commands(farm, word="mul", start_up=0):
    farm.compile("subject", SUBJECT)
    return [f"./subject {{input}} {word}", f"./subject '{{input}}' {word} {start_up}"]


@pytest.mark.parametrize(
    ("suffix", "checker"),
    [
        pytest.param("mlir", ["mlir-opt-22"], marks=needs("mlir-reduce-22")),
        pytest.param("ll", ["opt-22", "-disable-output"], marks=needs("llvm-reduce-22")),
        pytest.param("i", ["cc", "-fsyntax-only"], marks=needs("cvise")),
    ],
)
def test_the_slow_function_is_isolated_and_shortened(farm, suffix, checker):
    original = write_input(farm, suffix)
    before = original.read_text()
    small = f"small one.{suffix}"
    result = farm.cli("shrink", original.name, *commands(farm), "-o", small)
    text = (farm.root / small).read_text()
    assert "quick" not in text
    # Half of the slowdown must stay, which takes 43.
    assert 38 <= text.count("mul") <= 56
    # The subject accepts any text, and C-Vise makes use of that.
    assert suffix == "i" or farm.execute([*checker, small]).returncode == 0
    for expected in ("This repeats:", "with exponent", "hot path still has burn", "B against A"):
        assert expected in result.stdout
    assert "shortening what repeats" in result.stderr
    assert original.read_text() == before
    assert not list(farm.scratch.iterdir())
    assert not farm.processes()


def test_a_generated_input_stays_one_and_needs_no_reducer(farm):
    farm.cli("generate", "branches", "--size", 60, "-o", "big.mlir")
    pair = commands(farm, "scf.if")
    farm.env["PATH"] = str(farm.scratch)
    result = farm.cli("shrink", "big.mlir", *pair, "-o", "small.mlir")
    origin = farm.lines("small.mlir")[0].split()[2:]
    assert farm.cli(*origin).stdout == (farm.root / "small.mlir").read_text()
    size = int(origin[origin.index("--size") + 1])
    assert 38 <= size <= 56
    assert f"It has {size} branches" in result.stdout


def test_waiting_is_a_slowdown_too(farm):
    farm.cli("generate", "branches", "--size", 16, "-o", "big.mlir")
    waits = "[ $(grep -c scf.if < {input} || true) -lt 5 ] || sleep 0.2"
    farm.cli("shrink", "big.mlir", "cp {input} {output}", waits, "-o", "small.mlir")
    assert not (farm.root / "{output}").exists()
    assert "--size 5 " in farm.lines("small.mlir")[0]


def fake_reducer(farm, script):
    """Beside the commands' program, so that it is the first choice."""
    farm.write("llvm-reduce", "#!/bin/sh\n" + script, executable=True)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_best_and_ends_the_reducer(farm, stop):
    write_input(farm, "ll")
    best = farm.write("best.ll", function_in("ll", "slow", "mul", 60))
    waiting = farm.root / "waiting"
    fake_reducer(farm, f"./is-slow input.ll && ./is-slow {best} && touch {waiting}; sleep 999")
    with subprocess.Popen(
        [IRFARM, "shrink", "big.ll", *commands(farm), "-o", "small.ll"],
        cwd=farm.root,
        env=farm.env,
        stdout=subprocess.PIPE,
        text=True,
    ) as job:
        wait_until(lambda: waiting.exists() or job.poll() is not None)
        job.send_signal(stop)
        assert "best so far" in job.communicate(timeout=PATIENCE)[0]
    assert job.returncode == 3
    assert (farm.root / "small.ll").read_text() == best.read_text()
    assert not list(farm.scratch.iterdir())
    assert not farm.processes()


def test_the_budget_ends_a_reducer_that_hangs(farm):
    original = write_input(farm, "ll")
    fake_reducer(farm, "sleep 999")
    result = farm.cli("shrink", "big.ll", *commands(farm), "-o", "small.ll", "--budget", "1s")
    assert "The budget ran out" in result.stdout
    assert "B against A" in result.stdout
    assert (farm.root / "small.ll").read_text() == original.read_text()
    assert not farm.processes()


def test_a_reducer_that_fails_is_reported_and_repeats_are_still_cut(farm):
    write_input(farm, "ll")
    fake_reducer(farm, "echo 'unknown type' >&2; exit 4")
    pair = commands(farm)
    farm.env["PATH"] = str(farm.scratch)
    result = farm.cli("shrink", "big.ll", *pair, "-o", "small.ll", status=3)
    assert "llvm-reduce exited with status 4:\nunknown type" in result.stdout
    assert (farm.root / "small.ll").read_text().count("mul") <= 56


@pytest.mark.parametrize("is_reversed", [False, True])
def test_start_up_alone_or_a_quicker_command_is_no_slowdown(farm, is_reversed):
    write_input(farm, "ll")
    fake_reducer(farm, "exit 1")
    pair = commands(farm, "absent", start_up=0.1)[:: -1 if is_reversed else 1]
    result = farm.cli("shrink", "big.ll", *pair, "-o", "small.ll", status=2)
    assert ("does not find B slower" if is_reversed else "beyond start-up") in result.stderr
    assert not (farm.root / "small.ll").exists()


@pytest.mark.parametrize(
    ("suffix", "reducer"), [("mlir", "mlir-reduce"), ("ll", "llvm-reduce"), ("i", "cvise")]
)
def test_a_missing_reducer_is_named(farm, suffix, reducer):
    write_input(farm, suffix)
    pair = commands(farm)
    farm.env["PATH"] = str(farm.scratch)
    result = farm.cli("shrink", f"big.{suffix}", *pair, "-o", "small", status=2)
    assert f"takes {reducer}, which is neither on PATH" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["big.ll", "./cat {input}", "./cat x", "-o", "out.ll"], "must hold {input}"),
        (["big.ll", "./cat {input}", "nothing {input}", "-o", "out.ll"], "no such program"),
        (["big.ll", "./cat {input}", "./cat {input} lost", "-o", "out.ll"], "B exited with status"),
        (["big.ll", "./cat {input}", "echo >> {input}", "-o", "out.ll"], "changes its input"),
        (["big.ll", "./cat {input}", "./cat {input}", "-o", "./big.ll"], "is the input"),
        (["big.ll", "./cat {input}", "./cat {input}", "-o", "tmp"], "plain file"),
        (["big.ll", "./cat {input}", "./cat {input}", "-o", "lost/out.ll"], "lost/out.ll"),
        (["lost.ll", "./cat {input}", "./cat {input}", "-o", "out.ll"], "lost.ll"),
        (["big.bc", "./cat {input}", "./cat {input}", "-o", "out.ll"], "llvm-dis"),
        (["big.ll", "./cat {input}", "./cat {input}", "-o", "o", "--budget", "x"], "--budget"),
    ],
)
def test_bad_usage_changes_nothing(farm, arguments, message):
    original = write_input(farm, "ll")
    before = original.read_text()
    shutil.copy(shutil.which("cat"), farm.root)
    fake_reducer(farm, "exit 1")
    assert message in farm.cli("shrink", *arguments, status=2).stderr
    assert original.read_text() == before
    assert not (farm.root / "out.ll").exists()


def test_a_reproducer_is_shrunk_with_each_sides_environment(farm):
    farm.compile("subject", SUBJECT)
    script = '[ "$WHO" = a ] || set -- "$@" 0; exec "$0" "$@"'
    command = ["sh", "-c", script, "./subject", "{input}", "scf.if"]
    workload = {"name": "w", "generator": "branches", "sizes": [60], "command": command}
    farm.suite(workload | {"cores": 1}, threshold="50%", min_samples=6, max_samples=28)
    farm.run("--no-explain")
    farm.cli("repro", "a", "b", "--only", "w", "-o", "bug", "--shrink")
    assert 38 <= (farm.root / "bug/input.mlir").read_text().count("scf.if") <= 56
    assert "Shrank the measured input" in (farm.root / "bug/README.md").read_text()
