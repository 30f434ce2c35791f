"""Loads and runs the suites in configs/, from a copy that lies where an install puts them."""

import json
import runpy
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
from conftest import BIN, needs, row
from suites import toml

CONFIGS = Path(__file__).parents[3] / "configs"
SUITES = sorted(
    str(path.relative_to(CONFIGS))
    for path in CONFIGS.rglob("*.toml")
    if "workloads" in tomllib.loads(path.read_text())
)
# The first two have tests of their own below, and the last needs a GPU.
SPECIAL = {"llvm-checkout/suite.toml", "iree-releases.toml", "gpu.toml"}
# These need large packages from PyPI, so they are only loaded.
SPECIAL |= {"circt/suite.toml", "xla/suite.toml"}
# A phase that each workload's reader must find in both subjects' real output.
PHASES = {
    "mlir-passes.toml": {"clean-up": "SymbolDCE", "to-llvm": "LoopInvariantCodeMotion"},
    "llvm-releases.toml": {"opt-O2": "InstCombinePass", "llc-O2": "OptFunction"},
    "clang/suite.toml": {
        "headers": "ParseClass",
        "templates": "InstantiateClass",
        "optimise": "InstCombinePass",
    },
}


@pytest.fixture
def installed(farm):
    configs = shutil.copytree(CONFIGS, farm.root / "usr/share/irfarm/configs")
    # What a recipe in models/ writes.
    farm.write(configs / "models/model.mlir", "func.func @main(%x: f32) -> f32 { return %x : f32 }")
    for name in ("in0.npy", "expected0.npy"):
        np.save(configs / "models" / name, np.float32(2))
    return configs


def programs(suite):
    """What must be on PATH: the values of subjects' variables."""
    return {name for each in suite.get("subjects", []) for name in each.get("vars", {}).values()}


def shrink(path):
    """Leaves one pair of one tiny case in each workload, and returns the suite."""
    suite = tomllib.loads(path.read_text())
    suite["measure"] = suite.get("measure", {}) | {"max_samples": 1, "pairing": "interleaved"}
    for workload in suite["workloads"]:
        if "sizes" in workload:
            workload["sizes"] = [3]
    path.write_text("".join(f"{key} = {toml(value)}\n" for key, value in suite.items()))
    return suite


def stand_in(farm, names, script="exit 0"):
    for name in names:
        farm.write(f"stand-ins/{name}", f"#!/bin/sh\n{script}\n", executable=True)
    farm.env["PATH"] = f"{farm.root}/stand-ins:{farm.env['PATH']}"


def skip_without_bundled_tools(suite):
    is_bundled = any("command" not in each for each in suite["workloads"])
    if is_bundled and not (BIN / "irfarm-compile").exists():
        pytest.skip("a harness-only build has no bundled compiler")


@pytest.mark.parametrize("name", SUITES)
def test_it_loads(farm, installed, name):
    suite = tomllib.loads((installed / name).read_text())
    skip_without_bundled_tools(suite)
    stand_in(farm, programs(suite))
    arguments = []
    if name == "llvm-checkout/suite.toml":
        make_checkout(farm, installed)
        arguments = ["--rev", "HEAD"]
    plan = farm.cli("run", installed / name, "--dry-run", *arguments).stdout
    for workload in suite["workloads"]:
        assert workload["name"] in plan


@pytest.mark.parametrize("name", sorted(set(SUITES) - SPECIAL))
def test_it_runs(farm, installed, name):
    suite = shrink(installed / name)
    skip_without_bundled_tools(suite)
    for program in sorted(programs(suite)):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    farm.cli("run", installed / name)
    assert {each["status"] for each in farm.table("samples")} == {"ok"}
    assert len({each["case"] for each in farm.table("samples")}) == len(suite["workloads"])
    if name in PHASES:
        report = json.loads(
            farm.execute([BIN / "irfarm", "compare", "v19", "v22", "--format=json"]).stdout
        )
        for workload, phase in PHASES[name].items():
            found = row(report["cases"] + report["unjudged"], workload=workload, phase=phase)
            assert None not in (found["base"], found["head"])


def test_iree_is_given_each_target(farm, installed):
    suite = shrink(installed / "iree-releases.toml")
    log = f'echo "${{0##*/}} $1 $2" >> "{farm.root}/calls"'
    stand_in(farm, programs(suite), f'{log}; for last; do :; done; echo > "$last"')
    farm.cli("run", installed / "iree-releases.toml")
    assert set(farm.lines("calls")) == {
        f"iree-compile-{release} --iree-hal-target-backends={target}"
        for release in ("3.0.0", "3.1.0")
        for target in (
            "rocm --iree-hip-target=gfx942",
            "rocm --iree-hip-target=gfx1100",
            "cuda --iree-cuda-target=sm_60",
        )
    }


def test_a_pass_of_xla_lasts_until_the_next_line_of_its_pipeline():
    pass_seconds = runpy.run_path(CONFIGS / "xla/schedule.py")["pass_seconds"]
    for line in (
        "2026-01-02 {}: I external/xla/xla/hlo/pass/hlo_pass_pipeline.cc:179]   {}\n",
        "I0102 {}   20471 hlo_pass_pipeline.cc:181]   {}\n",
    ):
        log = (
            line.format("23:59:59.000000", "Running HLO pass pipeline on module main: late")
            + line.format("23:59:59.750000", "HLO pass late")
            + "I0102 23:59:59.800000   20471 latency_hiding_scheduler.cc:4325] Memory usage\n"
            + line.format("00:00:00.250000", "HLO pass later")
        )
        assert pass_seconds(log, "late") == pytest.approx(0.5)
        assert pass_seconds(log, "absent") is None


STARTER = """#include <unistd.h>
int main(int argc, char** argv) { return execvp(argv[0] = "%s-22", argv); }
"""
# llvm-project's layout, targets and install components. Each tool starts Debian's build of itself.
LLVM_PROJECT = {
    "llvm/CMakeLists.txt": """
cmake_minimum_required(VERSION 3.20)
project(LLVM C)
function(add_tool name)
  add_executable(${name} ${name}.c)
  install(TARGETS ${name} COMPONENT ${name})
endfunction()
add_tool(opt)
add_tool(llc)
add_tool(unwanted)
foreach(each IN LISTS LLVM_ENABLE_PROJECTS)
  add_subdirectory(../${each} tools/${each})
endforeach()
""",
    "llvm/unwanted.c": "#error Only the measured tools should be built.\n",
    "clang/CMakeLists.txt": """
add_tool(clang)
add_custom_target(clang-resource-headers)
install(FILES stddef.h DESTINATION lib/clang/22/include COMPONENT clang-resource-headers)
""",
    "clang/stddef.h": "",
    "mlir/CMakeLists.txt": "add_tool(mlir-opt)\n",
} | {
    f"{tool}.c": STARTER % Path(tool).name
    for tool in ("llvm/opt", "llvm/llc", "clang/clang", "mlir/mlir-opt")
}


def commit(farm, files):
    for name, text in files.items():
        farm.write(f"llvm-project/{name}", text)
    git = ["git", "-C", "llvm-project", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Change"]):
        farm.execute(git + arguments).check_returncode()


def make_checkout(farm, installed):
    farm.env |= {"GIT_CONFIG_GLOBAL": "/dev/null", "XDG_CACHE_HOME": str(farm.root / "cache")}
    commit(farm, LLVM_PROJECT)
    (installed / "llvm-checkout/llvm-project").symlink_to(farm.root / "llvm-project")


@needs("mlir-opt-22")
@needs("opt-22")
@needs("clang-22")
@needs("ninja")
def test_an_llvm_checkout_is_built_incrementally(farm, installed):
    make_checkout(farm, installed)
    commit(farm, {"llvm/llc.c": "int main(void) { return 1; }\n"})
    suite = installed / "llvm-checkout/suite.toml"
    shrink(suite)
    farm.cli("run", suite, "--rev", "HEAD~1", "--rev", "HEAD", status=3)

    cases = farm.compare("HEAD~1", "HEAD", status=1)["cases"]
    assert {each["workload"] for each in cases if each["failures"]} == {"llc-O2"}
    builds = [log.parent for log in farm.root.glob("cache/irfarm/builds/*/log")]
    assert sorted((each / "log").read_text().count("Building C") for each in builds) == [1, 4]
    for each in builds:
        assert (each / "prefix/lib/clang/22/include/stddef.h").exists()
