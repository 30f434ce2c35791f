"""The time to compile a reduction for cuda: over its extent, and against IREE's compiler."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from operator import truediv
from statistics import median

from rig import Command, Result, Rig, wall_seconds

EXTENTS = [2**power for power in range(8, 21, 2)]
ARCHITECTURE = "sm_80"
# Our runs are short and so noisier: each counts as this many.
SHORT_RUNS = 4


def row_sum(extent: int) -> str:
    source = f"tensor<4x?x{extent}xf16>"
    return f"""func.func @main(%x: {source}) -> tensor<4x?xf32> {{
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c1 : {source}
  %empty = tensor.empty(%rows) : tensor<4x?xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<4x?xf32>) -> tensor<4x?xf32>
  %y = linalg.reduce ins(%x : {source}) outs(%init : tensor<4x?xf32>) dimensions = [2]
      (%v: f16, %sum: f32) {{
    %wide = arith.extf %v : f16 to f32
    %next = arith.addf %wide, %sum : f32
    linalg.yield %next : f32
  }}
  return %y : tensor<4x?xf32>
}}
"""


def compile_time(rig: Rig, runs: int) -> Iterator[Result]:
    """A 4x?xR sum for cuda, R = 256 to 2^20, against $IREE_COMPILE or iree-compile."""
    folder = rig.new_folder("ptx")
    compilers: dict[str, Command] = {
        "own": [rig.irfarm.with_name("irfarm-compile"), "--target=cuda", "--gpu-arch", ARCHITECTURE]
    }
    if peer := os.environ.get("IREE_COMPILE") or shutil.which("iree-compile"):
        compilers["peer"] = [
            peer,
            "--iree-hal-target-device=cuda",
            f"--iree-cuda-target={ARCHITECTURE}",
        ]
    for extent in EXTENTS:
        (folder / f"{extent}.mlir").write_text(row_sum(extent))

    # The machine's speed drifts, so the extents take turns.
    samples: dict[tuple[str, int], list[float]] = defaultdict(list)
    for name, command in compilers.items():
        for _ in range(runs if name == "peer" else SHORT_RUNS * runs):
            for extent in EXTENTS:
                files: Command = [folder / f"{extent}.mlir", "-o", folder / "module"]
                samples[name, extent].append(wall_seconds([*command, *files]))

    def typical(name: str) -> list[float]:
        """Each extent's median, once every round is scaled to the same speed."""
        columns = [samples[name, extent] for extent in EXTENTS]
        speeds = [median(turn) for turn in zip(*columns, strict=True)]
        return [median(speeds) * median(map(truediv, column, speeds)) for column in columns]

    own = typical("own")
    spread = max(own) / min(own) - 1
    yield Result(
        "compile time from R = 256 to 2^20",
        f"varies by {spread:.0%} ({1000 * min(own):.0f} to {1000 * max(own):.0f} ms)",
        "under 20%",
        spread < 0.2,
    )
    if not peer:
        print("skipped the comparison: install iree-base-compiler, or set IREE_COMPILE")
        return
    theirs = typical("peer")
    worst = max(mine / other for mine, other in zip(own, theirs, strict=True))
    yield Result(
        "compile time against iree-compile",
        f"{worst:.2f}× at worst (it takes {1000 * min(theirs):.0f} to {1000 * max(theirs):.0f} ms)",
        "0.5× at most",
        worst <= 0.5,
    )
