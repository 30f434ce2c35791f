"""Profiles, causes and reproducers, on small C and C++ programs whose slowdowns are enormous."""

import json
import subprocess

import pytest
from conftest import FORBID, row
from suites import toml

SOURCE = r"""#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline))
volatile unsigned sink;
static inline __attribute__((always_inline)) void spin(long count) {
  for (long at = 0; at < count; ++at) sink = sink * 31 + at;
}
APART void PARSE(long size) { spin(8000000); }
APART void notify(void) {
  void* volatile block = malloc(64);
  free(block);
}
APART void split(long size) {
  for (long at = 0; at < WORK; ++at) {
    sink += at;
    notify();
  }
}
APART void* lower(void* size) {
  split(*(long*)size);
  return (void*)(long)sink;
}
int main(int count, char** words) {
  long size = atol(words[1]);
  pthread_t thread;
  PARSE(size);
  pthread_create(&thread, 0, lower, &size);
  return pthread_join(thread, 0);
}
"""
FLAGS = ["-O2", "-fomit-frame-pointer", "-pthread"]
SURE = {"threshold": "50%", "min_samples": 6, "max_samples": 28}


def slowed(farm, *flags, sizes=(3000,), command=("{tool}", "{size}")):
    """HEAD's `split` is quadratic, and it has renamed a function that takes as long as before."""
    farm.compile("old", SOURCE, *FLAGS, "-DWORK=size", "-DPARSE=parse", *flags)
    farm.compile("new", SOURCE, *FLAGS, "-DWORK=size*size", "-DPARSE=readAll", *flags)
    subjects = {"a": {"vars": {"tool": "./old"}}, "b": {"vars": {"tool": "./new"}}}
    workload = {"name": "w", "generator": "chains", "sizes": list(sizes), "command": list(command)}
    farm.suite(workload | {"cores": 1}, subjects=subjects, **SURE)


def causes(result):
    return row(result["findings"], workload="w", phase="total", metric="cpu")["causes"]


def test_the_function_with_the_loop_is_named_through_a_shell_and_a_thread(farm):
    slowed(farm, sizes=(750, 1500, 3000), command=("sh", "-c", "{tool} {size}; true"))
    assert "Cause: split (" in farm.run().stdout
    result = farm.compare(status=1)
    (cause,) = causes(result)
    assert (cause["function"], cause["path"][:2]) == ("split", ["lower", "split"])
    assert cause["share"] > 0.7
    assert 1.4 < cause["exponent"] < 2.6
    for form in ("markdown", "junit", "html"):
        assert "split" in farm.cli("compare", "a", "b", "--format", form, status=1).stdout

    folded = farm.cli("explain", "a", "b", "--format", "folded").stdout.splitlines()
    stacks = [line.rsplit(" ", 2) for line in folded]
    assert sum(int(base) for stack, base, _ in stacks if stack.endswith("main;parse")) > 1000
    assert all(head == "0" for stack, _, head in stacks if stack.endswith(";parse"))
    assert len(farm.run_files()) == 1


def test_no_finding_or_no_explain_takes_no_profile_and_explain_does_later(farm):
    slowed(farm)
    assert "profiling" not in farm.run("--subject", "b", "--subject", "a").stderr
    assert "profiling" not in farm.run("--no-explain").stderr
    assert causes(farm.compare(status=1)) == []
    assert "lower > split" in farm.cli("explain", "a", "b").stdout
    assert causes(farm.compare(status=1))[0]["function"] == "split"
    assert "matches no case" in farm.cli("explain", "a", "b", "--only", "x", status=2).stderr


def test_ptrace_stands_in_where_perf_events_are_forbidden(farm):
    slowed(farm, command=("sh", "-c", "{tool} {size}; true"))
    farm.compile("forbid", FORBID, "-DCALL=SYS_perf_event_open")
    assert "Cause: split (" in farm.run(under=["./forbid"]).stdout


def test_an_inlined_function_is_named_from_debug_information(farm):
    slowed(farm, "-g")
    source = SOURCE.replace("APART void split", "static inline void split")
    farm.compile("new", source, *FLAGS, "-g", "-DWORK=size*size", "-DPARSE=parse")
    assert "split" not in farm.execute(["nm", "new"]).stdout
    assert "Cause: split (" in farm.run().stdout


CLASSES = r"""volatile unsigned sink;
struct Pass { virtual void run() = 0; };
struct Parse : Pass { void run() override { for (long at = 0; at < 8e6; ++at) sink = sink + 1; } };
struct Fold : Pass { void run() override { for (long at = 0; at < WORK; ++at) sink = sink + 2; } };
int main() {
  Pass* volatile passes[] = {new Parse, new Fold};
  for (Pass* pass : passes) pass->run();
}
"""


@pytest.mark.parametrize("flags", [[], ["-no-pie", "-fno-pie"]])
def test_a_stripped_program_has_only_its_classes_named(farm, flags):
    for name, work in (("old", "1e6"), ("new", "8e7")):
        farm.compile(name, CLASSES, "-s", f"-DWORK={work}", *flags, compiler="g++")
    result = json.loads(farm.cli("ab", "./old", "./new", "--format", "json", status=1).stdout)
    (cause,) = row(result["findings"], metric="cpu")["causes"]
    assert cause["function"] == "Fold::[virtual]"

    slowed(farm, "-s")
    farm.run()
    assert causes(farm.compare(status=1)) == []


def test_a_culprits_lines_on_the_path_are_listed(farm, project):
    good = SOURCE.replace("PARSE", "parse").replace("WORK", "size")
    farm.write("repo/tool.c", good)
    first = project.commit()
    project.commit()
    farm.write("repo/tool.c", good.replace("at < size;", "at < size * size;") + "int other;\n")
    culprit = project.commit()
    project.commit()
    build = {"repo": "repo", "command": ["cc", *FLAGS, "tool.c", "-o", "{prefix}/tool"]}
    workload = {"name": "w", "generator": "chains", "sizes": [2900, 3000], "cores": 1}
    workload["command"] = ["{prefix}/tool", "{size}"]
    tables = {"measure": SURE, "build": build, "workloads": [workload]}
    farm.write("suite.toml", "".join(f"{key} = {toml(value)}\n" for key, value in tables.items()))
    (step,) = project.bisect(good=first)["steps"]
    assert step["touched"] == [{"function": "split", "file": "tool.c", "first": 15, "last": 15}]

    case = f"w/{step['pair']['size']}"
    farm.cli("repro", f"{culprit}^", culprit, "--only", case, "-o", "bug")
    assert f"The culprit is {culprit}" in (farm.root / "bug/README.md").read_text()

    farm.cli("history", "--check", status=1)
    farm.cli("acknowledge", f"{first}..main", "--only", "w")
    farm.cli("history", "--check")


def test_a_reproducer_works_elsewhere_and_holds_no_secret_or_local_path(farm, tmp_path_factory):
    farm.write("wrap.sh", f'# In {farm.root}/tools\ntest -s "$3" && "$1" "$2"\n')
    slowed(farm, command=("sh", "wrap.sh", "{tool}", "{size}", "{input}"))
    text = (farm.root / "suite.toml").read_text()
    farm.write("suite.toml", text.replace('WHO = "b"', 'API_TOKEN = "hunter2-hunter2"'))
    farm.run()
    folder = tmp_path_factory.mktemp("elsewhere")
    farm.cli("repro", "a", "b", "--only", "w", "-o", folder)
    written = "".join(path.read_text() for path in folder.rglob("*") if path.is_file())
    assert "hunter2" not in written
    assert str(farm.root) not in written
    assert "split" in (folder / "README.md").read_text()
    assert (
        "not an empty" in farm.cli("repro", "a", "b", "--only", "w", "-o", folder, status=2).stderr
    )

    (farm.root / "wrap.sh").unlink()
    given = {"BASE_PROGRAM2": farm.root / "old", "HEAD_PROGRAM2": farm.root / "new", "ROUNDS": "1"}
    given |= {"BASE_WHO": "a", "HEAD_API_TOKEN": "", "PATH": farm.env["PATH"]}
    shown = subprocess.run(
        [folder / "run.sh"], env=given, capture_output=True, text=True, check=True
    )
    base, head = (float(line.split()[4]) for line in shown.stdout.splitlines())
    assert head > 2 * base


def test_a_c_file_is_preprocessed_so_that_it_needs_no_headers(farm):
    farm.write(
        "include/own.h", "#include <assert.h>\nstatic int one(int x) { assert(x); return 1; }"
    )
    farm.write("a.c", '#include "own.h"\nint f(int x) { return one(x) + N + *KEY; }\n')
    entry = {"path": "a.c", "args": ["-I{suite_dir}/include", "-DN=2", '-DKEY="hunter2-hunter2"']}
    farm.env["API_TOKEN"] = "hunter2-hunter2"
    command = ["cc", "{args}", "-c", "{input}", "-o", "{output}"]
    farm.suite({"name": "w", "files": [entry], "command": command})
    farm.run()
    farm.cli("repro", "a", "b", "--only", "a.c", "-o", "bug")
    source = (farm.root / "bug/input.c").read_text()
    assert "one(x) + 2" in source
    assert str(farm.root) not in source + (farm.root / "bug/run.sh").read_text()
    assert "hunter2" not in source

    for command in ("compare", "explain"):
        assert "is an input" in farm.cli(command, "a", "b", "-o", "a.c", status=2).stderr
    farm.write("a.c", "int other;")
    refusal = farm.cli("repro", "a", "b", "--only", "a.c", "-o", "stale", status=2)
    assert "has changed since" in refusal.stderr


def test_the_flame_graph_is_searched_and_zoomed_and_shows_what_vanished(farm, viewer):
    slowed(farm)
    farm.run()
    viewer.show("explain", "a", "b")
    viewer.browser.implicitly_wait(30)
    assert viewer.text(".flame.cause") == "split"
    viewer.browser.implicitly_wait(0)
    assert "parse" in [each.get_attribute("textContent") for each in viewer.all(".flame.vanished")]
    viewer.section("Causes").find_element("css selector", "input").send_keys("NOTIFY")
    assert {each.get_attribute("textContent") for each in viewer.all(".flame.found")} == {"notify"}
    viewer.all(".flame.cause")[0].click()
    assert viewer.all(".flame.cause")[0].size["width"] == pytest.approx(
        viewer.all(".flames")[0].size["width"], abs=1
    )
