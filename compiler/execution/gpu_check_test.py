"""Cuda modules end to end on the fake driver, and the bundle that checks a real GPU."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from programs import BIN, HAS_TOOLKIT, HERE, Program, Recorder

ROOT = HERE.parent.parent
SUMS = (ROOT / "benchmarks/reductions.mlir").read_text()
DIVIDE = """
func.func @divide(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %q = arith.divsi %a, %b : tensor<?xi32>
  return %q : tensor<?xi32>
}"""


def start(*command, **environment):
    environment = {"PATH": os.defpath} | {name: str(value) for name, value in environment.items()}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


class GpuCheck(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.cases = Recorder(self.folder / "cases/sums", SUMS + DIVIDE)
        rows = np.arange(3 * 9001, dtype=np.float32).reshape(3, -1) % 7
        rows[1:, 5] = np.nan, -np.inf
        self.cases.add([rows], [rows.sum(1)], function="rows", tolerance=[1e-5])
        self.cases.add([np.int32([1]), np.int32([0])], [], function="divide", error="by zero")

    def on_fake_gpu(self, text, command, *arguments):
        module, twin = (
            Program(self.folder, text, ["--target", target]).module for target in ("cuda", "simt")
        )
        driver = BIN.parent / "fake-cuda"
        return start(
            command, module, *arguments, LD_LIBRARY_PATH=driver, IRFARM_FAKE_CUDA_TWIN=twin
        )

    def test_replay_finds_each_kind_of_mismatch(self):
        ones = np.ones(4, np.float32)
        for wrong in (np.float32(4.001), np.float32(np.nan), np.float32(np.inf), np.float64(4)):
            self.cases.add([ones], [wrong], function="full", tolerance=[1e-5])
        self.cases.add([np.int32([6])] * 2, [np.int32([2])], function="divide", tolerance=[0])
        self.cases.add([np.int32([6])] * 2, [], function="divide", error="by zero")
        self.cases.add([np.int32([0])] * 2, [], function="divide", error="out of range")
        replay = self.on_fake_gpu(
            SUMS + DIVIDE, BIN / "irfarm-replay", self.cases.folder, self.folder / "scratch"
        )
        self.assertEqual(replay.returncode, 1, replay.stderr)
        self.assertRegex(replay.stdout, r"^FAILED \S+/2: element 0 is 4, and must be 4.00")
        self.assertIn("2 of 9 cases passed on cuda", replay.stdout)

    def test_the_benchmark_agrees_with_its_references(self):
        # A copy, away from any CUB library, which the fake driver can't serve.
        benchmark = shutil.copy(
            BIN.parent / "benchmarks/portable/reductions_benchmark", self.folder
        )
        on_gpu = self.on_fake_gpu(SUMS, benchmark, "14")
        self.assertEqual(on_gpu.returncode, 0, on_gpu.stderr)
        on_host = start(benchmark, Program(self.folder, SUMS).module, "14")
        # 1 is a missed goal, which is a matter of time.
        self.assertIn(on_host.returncode, (0, 1), on_host.stderr)
        self.assertRegex(on_host.stdout, r"1 x 16384 +Kokkos")
        foreign = start(benchmark, Program(self.folder, DIVIDE).module)
        self.assertIn("is not compiled from", foreign.stderr)

    @unittest.skipUnless(HAS_TOOLKIT, "a bundle carries libdevice")
    def test_a_bundle_runs_elsewhere(self):
        packed = self.folder / "packed"
        options = ["--no-build", "--build", BIN.parent, "--cases", self.folder / "cases"]
        # Quick compression leaves the compiler no room.
        options += ["--output", packed, "--limit", "30"]
        packing = start(ROOT / "scripts/gpu-check", *options, XZ_OPT="-0")
        self.assertEqual(packing.returncode, 0, packing.stderr)
        bundle = packed.rename(self.folder / "moved away")
        self.assertLess(sum(path.stat().st_size for path in bundle.rglob("*")), 30 << 20)

        logs = self.folder / "logs"
        check = start("bash", bundle / "run", "--simt", OUT=logs)
        self.assertEqual(check.returncode, 0, check.stdout + check.stderr)
        self.assertIn("the bundle carries compiled modules", check.stdout)
        self.assertRegex(check.stdout, r"farm .* NOT RUN: the bundle has no compiler")
        self.assertIn("2 of 2 cases passed on simt", (logs / "kernels.log").read_text())

        check = start("bash", bundle / "run", "kernels", OUT=logs, CUDA_VISIBLE_DEVICES="")
        self.assertEqual(check.returncode, 1, check.stdout + check.stderr)
        self.assertRegex(check.stdout, r"(?s)no (NVIDIA driver|GPU).*On cuda: FAILED")
