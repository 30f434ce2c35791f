"""Usage: python schedule.py INPUT METRICS [--off]

Compiles a StableHLO file for two H100s with XLA, as JAX's CUDA plugin ships it. That needs ptxas,
but no GPU. Writes the phases `compile` and `latency-hiding-scheduler` to METRICS, for
`phases = "irfarm"`.

XLA has no interface to the times of its passes. It can log the start of each, to the microsecond,
so a pass's wall time runs from its line to the next.
"""

import argparse
import importlib
import itertools
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

SCHEDULER = "latency-hiding-scheduler"
REPLICAS = 2
SECONDS_IN_A_DAY = 86400

# XLA's GpuTargetConfigProto, which takes the place of a device.
H100 = """
platform_name: "CUDA"
device_description_str: "NVIDIA H100 80GB HBM3"
gpu_device_info {
  cuda_compute_capability { major: 9 }
  core_count: 132  fpus_per_core: 128  clock_rate_ghz: 1.98
  threads_per_warp: 32  threads_per_block_limit: 1024  threads_per_core_limit: 2048
  block_dim_limit_x: 2147483647  block_dim_limit_y: 65535  block_dim_limit_z: 65535
  registers_per_block_limit: 65536  registers_per_core_limit: 65536
  shared_memory_per_block: 49152  shared_memory_per_block_optin: 232448
  shared_memory_per_core: 233472
  l2_cache_size: 52428800  device_memory_size: 80000000000  memory_bandwidth: 3350000000000
}
"""

# These would merge independent collectives before the scheduler sees them, and not alike in every
# release. XLA ignores the name of a pass that it does not have.
COMBINERS = [
    f"{prefix}{collective}-combiner"
    for prefix in ("", "gpu-")
    for collective in ("all-gather", "all-reduce", "collective-permute", "reduce-scatter")
]

# XLA reads these as it loads.
ENVIRONMENT = {
    "JAX_PLATFORMS": "cpu",
    "JAX_SKIP_CUDA_CONSTRAINTS_CHECK": "1",
    "TF_CPP_MIN_LOG_LEVEL": "0",
    "TF_CPP_VMODULE": "hlo_pass_pipeline=1",
}

OPTIONS = {
    # Autotuning needs a device.
    "xla_gpu_autotune_level": 0,
    # Where this estimator is the default, it turns the scheduler on too. Without it, old and new
    # releases use the same estimator.
    "xla_gpu_enable_analytical_sol_latency_estimator": False,
}

# "I1229 16:03:39.927472 20471 hlo_pass_pipeline.cc:181]   HLO pass dce". The rest of the prefix
# differs between releases.
PIPELINE_LINE = re.compile(r"(\d\d):(\d\d):(\d\d\.\d{6}).* \S*hlo_pass_pipeline\.cc:\d+\] +(.*)")


def pass_seconds(log: str, name: str) -> float | None:
    """The sum over the pass's runs, or None if it did not run."""
    lines = [
        (3600 * int(hour) + 60 * int(minute) + float(second), message)
        for hour, minute, second, message in PIPELINE_LINE.findall(log)
    ]
    runs = [
        (end - start) % SECONDS_IN_A_DAY
        for (start, message), (end, _) in itertools.pairwise(lines)
        if message == f"HLO pass {name}"
    ]
    return sum(runs) if runs else None


@contextmanager
def standard_error_in(file: IO[str]) -> Iterator[None]:
    """Moves the descriptor itself, since XLA logs from C++."""
    saved = os.dup(sys.stderr.fileno())
    os.dup2(file.fileno(), sys.stderr.fileno())
    try:
        yield
    finally:
        os.dup2(saved, sys.stderr.fileno())
        os.close(saved)


def prepare_compile(text: str, hides_latency: bool) -> Callable[[], object]:
    """JAX has no public way to compile StableHLO text, so this uses its internals."""
    os.environ.update(ENVIRONMENT)
    disabled = f"--xla_disable_hlo_passes={','.join(COMBINERS)}"
    os.environ["XLA_FLAGS"] = f"{disabled} {os.environ.get('XLA_FLAGS', '')}"
    # By name, so that they load after the environment is set and the linters do not need them.
    jax = importlib.import_module("jax")
    topologies = importlib.import_module("jax.experimental.topologies")
    compiler = importlib.import_module("jax._src.compiler")
    mlir = importlib.import_module("jax._src.interpreters.mlir")
    xla_client = importlib.import_module("jax._src.lib").xla_client

    jax.devices()  # Finds the plugin.
    devices = topologies.get_topology_desc(
        "gpu", "cuda", target_config=H100, topology=f"1x1x{REPLICAS}"
    ).devices
    options = compiler.get_compile_options(
        num_replicas=REPLICAS, num_partitions=1, device_assignment=[[each.id] for each in devices]
    )
    options.env_option_overrides = [
        *OPTIONS.items(),
        ("xla_gpu_enable_latency_hiding_scheduler", hides_latency),
    ]
    client = devices[0].client
    if "executable_devices" not in client.compile.__doc__:
        return lambda: client.compile(text, options)
    module = mlir.ir.Module.parse(text, mlir.make_ir_context())
    return lambda: client.compile(module, xla_client.DeviceList(tuple(devices)), options)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times XLA's latency-hiding scheduler.")
    parser.add_argument("input", type=Path)
    parser.add_argument("metrics", type=Path)
    parser.add_argument("--off", action="store_true", help="a control: turn the scheduler off")
    options = parser.parse_args()

    compile_input = prepare_compile(options.input.read_text(), hides_latency=not options.off)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with standard_error_in(log):
            cpu, wall = time.process_time(), time.perf_counter()
            compile_input()
            cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        log.seek(0)
        scheduler = pass_seconds(log.read(), SCHEDULER)

    phases = [{"name": "compile", "cpu_s": cpu, "wall_s": wall}]
    if scheduler is not None:
        phases.append({"name": SCHEDULER, "wall_s": scheduler})
    elif not options.off:
        sys.exit(f"XLA's log names no pass '{SCHEDULER}': this release may log in another form")
    options.metrics.write_text(json.dumps({"phases": phases}))


if __name__ == "__main__":
    main()
