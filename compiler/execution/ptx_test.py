"""What the compiler makes of a reduction for cuda, and how it uses the toolkit."""

import os
import re
import subprocess
import unittest
from unittest import mock

import numpy as np
from programs import BIN, HAS_TOOLKIT, Program, ProgramTest, tool

CUDA = ["--target", "cuda"]
NO_PTXAS = [*CUDA, "--ptxas", "off"]
LEGACY = ["--legacy", "reduction"]
EXP = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = math.exp %x : tensor<?xf32>
  return %y : tensor<?xf32>
}"""


def row_sum(extent, rows="?"):
    source, result = f"tensor<4x{rows}x{extent}xf16>", f"tensor<4x{rows}xf32>"
    return f"""func.func @main(%x: {source}, %init: {result}) -> {result} {{
      %y = linalg.reduce ins(%x : {source}) outs(%init : {result}) dimensions = [2]
          (%v: f16, %sum: f32) {{
        %wide = arith.extf %v : f16 to f32
        %next = arith.addf %wide, %sum : f32
        linalg.yield %next : f32
      }}
      return %y : {result}
    }}"""


def ptx_of(program):
    return b"".join(re.findall(rb"(?://[^\0]*?)?\.version [^\0]*", program.module.read_bytes()))


class Ptx(ProgramTest):
    def size(self, text, *flags):
        return Program(self.folder, text, [*NO_PTXAS, *flags]).counters["codegen.ptx_bytes"]

    def refusal(self, text, *flags, status=1):
        source = self.folder / "refused.mlir"
        source.write_text(text)
        outputs = ["-o", self.folder / "refused.irm", "--metrics", self.folder / "refused.json"]
        process = tool("irfarm-compile", source, *outputs, *CUDA, *flags)
        self.assertEqual(process.returncode, status, process.stderr)
        self.assertFalse((self.folder / "refused.irm").exists())
        return process.stderr

    def script(self, path, body):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def test_size_does_not_follow_the_extent(self):
        sizes = [self.size(row_sum(extent)) for extent in (256, 4096, 2**20, 2**32)]
        self.assertLess(max(sizes), 1.01 * min(sizes))

    def test_legacy_size_follows_the_extent(self):
        small, large = (self.size(row_sum(extent), *LEGACY) for extent in (256, 16384))
        self.assertGreater(large, 4 * small)
        for text in (row_sum("?"), row_sum(16384, rows=64)):
            self.assertEqual(self.size(text, *LEGACY), self.size(text))

    def test_legacy_answers_are_right(self):
        program = Program(self.folder, row_sum(4099), ["--target", "simt", *LEGACY])
        x, init = self.rng.integers(9, size=(4, 3, 4099)), np.ones((4, 3), np.float32)
        (result,) = program.call("main", [x.astype(np.float16), init], 1)
        np.testing.assert_array_equal(result, x.sum(2) + 1)

    def test_a_reduction_uses_vectors_shuffles_and_shared_memory(self):
        program = Program(self.folder, row_sum("?"), NO_PTXAS)
        ptx = ptx_of(program)
        self.assertEqual(program.counters["codegen.ptx_bytes"], len(ptx))
        self.assertNotIn("link.registers", program.counters)
        self.assertNotIn("link.spill_bytes", program.counters)
        blocks = re.split(rb"\$L__\w+:|\bbra\b", ptx)
        wide = rb"ld\.global\.nc\.(?:v4\.b32|v2\.b64)"
        self.assertEqual(max(len(re.findall(wide, block)) for block in blocks), 4)
        for word in (
            b".target sm_75",
            b".minnctapersm 4",
            b"shfl.sync.bfly",
            b"st.shared",
            b"bar.sync",
            b"atom.",
        ):
            self.assertIn(word, ptx)

    def test_partial_results_are_fenced_and_read_past_the_caches(self):
        # simt's memory is sequentially consistent, so only the PTX shows this.
        for level in ("-O0", "-O2"):
            ptx = ptx_of(Program(self.folder, row_sum("?"), [*NO_PTXAS, level])).decode()
            accesses = re.findall(r"\b(?:bar\.sync|fence[.\w]+|atom|ld\.volatile\.global)", ptx)
            self.assertIn(
                "bar.sync fence.acq_rel.gpu atom fence.acq_rel.gpu bar.sync ld.volatile.global",
                " ".join(accesses),
            )

    def test_extended_products_of_bits(self):
        x, y = np.bool_([0, 0, 1, 1]), np.bool_([0, 1, 0, 1])
        bits = "tensor<?xi1>"
        for op in ("mulsi_extended", "mului_extended"):
            for half, expected in (("low", x & y), ("high", [False] * 4)):
                text = f"""func.func @main(%x: {bits}, %y: {bits}) -> {bits} {{
                  %r = linalg.map ins(%x, %y : {bits}, {bits}) outs(%y : {bits})
                      (%a: i1, %b: i1, %old: i1) {{
                    %low, %high = arith.{op} %a, %b : i1
                    linalg.yield %{half} : i1
                  }}
                  return %r : {bits}
                }}"""
                self.assertGreater(self.size(text, "-O0"), 0)
                program = Program(self.folder, text, ["--target", "simt"])
                np.testing.assert_array_equal(program.call("main", [x, y], 1), [expected])

    @unittest.skipUnless(HAS_TOOLKIT, "needs ptxas")
    def test_a_reduction_leaves_room_for_many_threads(self):
        for architecture in ("sm_75", "sm_90"):
            program = Program(self.folder, row_sum("?"), [*CUDA, "--gpu-arch", architecture])
            self.assertIn(f".target {architecture}".encode(), ptx_of(program))
            self.assertIn(program.counters["link.registers"], range(16, 65))
            self.assertEqual(program.counters["link.spill_bytes"], 0)

    def test_counters_come_from_the_ptxas_under_cuda_home(self):
        lines = [
            "Used 40 registers",
            "Used 7 registers",
            "8 bytes spill stores, 4 bytes spill loads",
        ]
        home = self.folder / "toolkit"
        self.script(home / "bin/ptxas", "\n".join(f"echo 'info : {line}' >&2" for line in lines))
        with mock.patch.dict(os.environ, CUDA_HOME=str(home)):
            counters = Program(self.folder, row_sum(8), CUDA).counters
        self.assertEqual((counters["link.registers"], counters["link.spill_bytes"]), (40, 12))

    def test_a_bad_ptxas_is_an_error(self):
        for body, message in (
            ("echo bad opcode; exit 3", "refuses the kernels for sm_75:\nbad opcode"),
            ("true", "reports no registers"),
        ):
            ptxas = self.script(self.folder / "ptxas", body)
            self.assertIn(message, self.refusal(row_sum(8), "--ptxas", ptxas))
        self.assertIn("absent", self.refusal(EXP, "--ptxas", self.folder / "absent", status=2))

    def test_libdevice_is_read_only_where_it_is_used(self):
        broken = self.script(self.folder / "libdevice.bc", "")
        self.assertGreater(self.size(row_sum(8), "--libdevice", broken), 0)
        self.assertRegex(self.refusal(EXP, "--libdevice", broken), "cannot use .*bc as libdevice")

    def test_missing_libdevice(self):
        roots = ("/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda")
        copies = [f"{root}/nvvm/libdevice/libdevice.10.bc" for root in roots]
        copies.append(os.environ["IRFARM_LIBDEVICE"])
        hide = 'for copy; do [ ! -f "$copy" ] || mount --bind /dev/null "$copy" || exit 77; done'
        compile_it = 'PATH=/nowhere CUDA_HOME= CUDA_PATH= "$0" exp.mlir -o exp.irm --target cuda'
        (self.folder / "exp.mlir").write_text(EXP)
        script = f"{hide}; {compile_it}"
        process = subprocess.run(
            ["unshare", "-rm", "sh", "-c", script, BIN / "irfarm-compile", *copies],
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        if process.returncode == 77 or process.stderr.startswith("unshare:"):
            self.skipTest(f"needs a mount namespace: {process.stderr}")
        self.assertEqual(process.returncode, 1, process.stderr)
        self.assertRegex(process.stderr, "__nv_expf .* not found; name it with --libdevice")

    def test_unknown_architecture(self):
        for name in ("sm_35", "gfx942"):
            message = self.refusal(EXP, "--gpu-arch", name, status=2)
            self.assertRegex(message, f"architecture '{name}'; use one of sm_70, .*sm_90")

    def test_too_many_parameters(self):
        shape = f"tensor<{'1x' * 300}f32>"
        text = EXP.replace("math.exp", "arith.negf").replace("tensor<?xf32>", shape)
        self.assertIn("604 kernel parameters, and the most is 512", self.refusal(text))

    def test_units_do_not_depend_on_threads(self):
        text = "".join(
            EXP.replace("math.exp", "arith.negf").replace("?", str(n)).replace("main", f"f{n}")
            for n in range(2, 42)
        )
        one, two = (Program(self.folder, text, [*NO_PTXAS, "--threads", n]) for n in (1, 2))
        self.assertEqual(one.module.read_bytes(), two.module.read_bytes())
        self.assertEqual(ptx_of(one).count(b".version"), 2)
