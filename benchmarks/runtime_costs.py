"""The bundled runtime beside OpenMP tasks and Kokkos."""

import json
import statistics
from collections.abc import Iterator

from rig import ROOT, Result, Rig, RigError, call


def graph(rig: Rig, runs: int) -> Iterator[Result]:
    """Empty commands beside OpenMP tasks, ten million of them, and destroying buffers."""
    options = ["format=json", f"repetitions={runs}", "enable_random_interleaving"]
    output = call([rig.benchmark("graph"), *(f"--benchmark_{option}" for option in options)])
    rows = [row for row in json.loads(output)["benchmarks"] if row["run_type"] == "iteration"]

    def typical(name: str, counter: str) -> float:
        values = [row[counter] for row in rows if row["name"].startswith(f"{name}/")]
        if not values:
            raise RigError(f"graph_benchmark has no {name}; was it built with OpenMP?")
        return float(statistics.median(values))

    for shape in ("chain", "fan", "stencil"):
        submitter, worker, two, one = (
            1e9 * typical(f"{shape}/{how}", "per_task")
            for how in ("graph", "graph_worker", "openmp_2_threads", "openmp_1_thread")
        )
        yield Result(
            f"an empty command in a {shape}",
            f"{submitter:.0f} ns, {worker:.0f} ns on a worker; "
            f"OpenMP {two:.0f} ns, {one:.0f} ns on one thread",
            "at most OpenMP's on two threads",
            max(submitter, worker) <= two,
        )
    gained = typical("memory", "bytes_gained_after_1M")
    yield Result(
        "from one to ten million commands", f"{gained / 1024:.0f} KiB more", "flat", gained < 2**20
    )
    exponent = typical("destruction", "exponent")
    yield Result("destroying buffers", f"n^{exponent:.2f}", "n^1.15 at most", exponent <= 1.15)


def bandwidth(rig: Rig, _: int) -> Iterator[Result]:
    """Sums on the host beside Kokkos. scripts/gpu-check has the comparison with CUB."""
    module = rig.new_folder("bandwidth") / "sums.irm"
    source = ROOT / "benchmarks" / "reductions.mlir"
    call([rig.irfarm.with_name("irfarm-compile"), source, "--target=host", "-o", module])
    for line in call([rig.benchmark("reductions"), module], accept=(0, 1)).splitlines():
        shape, is_peer, figures = line.partition("Kokkos")
        if is_peer:
            ratio = float(figures.split()[1])
            yield Result(f"summing {shape.strip()}", f"{ratio:.2f}× Kokkos", "1×", ratio >= 1)
