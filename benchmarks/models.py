"""The bundled compiler beside IREE's, on real models and one core of the CPU."""

import json
import os
import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from rig import ROOT, Command, Result, Rig, RigError, call, cpu_seconds

RECIPES = ROOT / "configs" / "models"
# One thread and this processor's instructions, as ours. The best variant counts.
IREE_OPTIONS = [
    "--mlir-disable-threading",
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-llvmcpu-stack-allocation-limit=1048576",
]
IREE_VARIANTS = {
    level + name: [f"--iree-opt-level={level}", *more]
    for level in ("O2", "O3")
    for name, more in (("", []), (" with data tiling", ["--iree-opt-data-tiling"]))
}
MEMORY_LIMIT: Command = ["prlimit", f"--data={16 << 30}"]


def export_models(rig: Rig) -> Iterator[tuple[str, Path]]:
    folder = rig.new_folder("block")
    call([sys.executable, RECIPES / "from_jax.py", RECIPES / "jax_example.py", "-o", folder])
    yield "the JAX block", folder
    if not (minilm := os.environ.get("MINILM_ONNX")):
        print("skipped MiniLM: set MINILM_ONNX to its model.onnx; see docs/models.md")
        return
    folder = rig.new_folder("minilm")
    sizes = ["--dim=batch_size=2", "--dim=sequence_length=128", "--range=input_ids=0:30522"]
    call([sys.executable, RECIPES / "from_onnx.py", minilm, *sizes, "-o", folder])
    yield "MiniLM", folder


def compile_seconds(command: Command) -> float:
    return cpu_seconds([*MEMORY_LIMIT, *command])


def compile_with_iree(source: Path) -> dict[str, float]:
    """The time of each variant that it can compile. The module gets the variant's name."""
    compiled = {}
    for variant, more in IREE_VARIANTS.items():
        command: Command = ["iree-compile", *IREE_OPTIONS, *more, source]
        try:
            compiled[variant] = compile_seconds([*command, "-o", source.with_name(variant)])
        except RigError:
            print(f"IREE cannot compile the next model at {variant}")
    if not compiled:
        raise RigError(f"IREE cannot compile {source}")
    return compiled


def own_seconds(rig: Rig, module: Path, inputs: list[str]) -> float:
    """Of its one call, which also meets cold caches and new pages."""
    metrics = module.with_suffix(".json")
    output = f"--output=@{module.with_suffix('.npy')}"
    call([rig.irfarm.with_name("irfarm-run"), module, *inputs, output, "--metrics", metrics])
    phases = json.loads(metrics.read_text())["phases"]
    return next(float(phase["wall_s"]) for phase in phases if phase["name"] == "execute")


def peer_seconds(module: Path, inputs: list[str]) -> float:
    """Of the second of two calls, so warm."""
    options = ["repetitions=2", "min_time=1x", "format=json", "time_unit=s"]
    command = ["iree-benchmark-module", "--device=local-sync", f"--module={module}"]
    text = call([*command, "--function=main", *inputs, *(f"--benchmark_{o}" for o in options)])
    row = json.loads(text[text.index("{") :])["benchmarks"][1]
    return float(row["real_time"]) * {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}[row["time_unit"]]


def beside_iree(rig: Rig, runs: int) -> Iterator[Result]:
    """Compiling and running a transformer block from JAX, and MiniLM, beside IREE."""
    if not shutil.which("iree-benchmark-module"):
        raise RigError("install iree-base-compiler, iree-base-runtime, jax, onnx and onnxruntime")
    for name, folder in export_models(rig):
        source, module = folder / "model.mlir", folder / "own.irm"
        arrays = sorted(folder.glob("in*.npy"), key=lambda path: int(path.stem[2:]))
        inputs = [f"--input=@{path}" for path in arrays]
        own = compile_seconds([rig.irfarm.with_name("irfarm-compile"), source, "-o", module])
        compiled = compile_with_iree(source)
        times: dict[str, list[float]] = {each: [] for each in ("own", *compiled)}
        for _ in range(runs):
            times["own"].append(own_seconds(rig, module, inputs))
            for variant in compiled:
                times[variant].append(peer_seconds(folder / variant, inputs))
        typical = {each: statistics.median(seen) for each, seen in times.items()}
        quickest, fastest = min(compiled.values()), min(compiled, key=lambda each: typical[each])
        yield Result(
            f"compiling {name}",
            f"{own:.2f} s, {own / quickest:.2f}× IREE's {quickest:.1f} s",
            "0.5× at most",
            own <= quickest / 2,
        )
        yield Result(
            f"running {name}",
            f"{1000 * typical['own']:.1f} ms, {typical['own'] / typical[fastest]:.2f}× IREE's "
            f"{1000 * typical[fastest]:.1f} ms ({fastest})",
            "3× at most",
            typical["own"] <= 3 * typical[fastest],
        )
