"""Matmuls in a GPU's shared-memory tiles: their results against NumPy, and their PTX."""

import itertools
import os
import re
import unittest
from unittest import mock

import numpy as np
from programs import HAS_TOOLKIT, Program, ProgramTest

# Rows, columns and terms: none, one, and either side of a tile's 64 and a panel's 16.
SHAPES = [
    *itertools.permutations((0, 3, 17)),
    *((1, 1, 1), (1, 130, 5), (130, 1, 33), (63, 65, 15), (64, 64, 16), (65, 63, 17)),
    *((129, 131, 35), (2, 3, 1000)),
]
WIDE_SHARED_LOAD = r"ld\.shared\.(?:v4\.[bf]32|v2\.b64)"


def matmul(rows, columns, terms):
    a, b, c = (
        f"tensor<{i}x{j}xf32>" for i, j in ((rows, terms), (terms, columns), (rows, columns))
    )
    return f"""func.func @main(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %y = linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
      return %y : {c}
    }}"""


class Matmul(ProgramTest):
    source = "matmul.mlir"
    on_gpu = True

    def integers(self, *shape, dtype=np.float32):
        """Sums of these are exact, so a lost or repeated term shows."""
        return self.rng.integers(1, 9, shape).astype(dtype)

    def operands(self, rows, columns, terms, batch=(), dtype=np.float32):
        shapes = (rows, terms), (terms, columns), (rows, columns)
        return [self.integers(*batch, *shape, dtype=dtype) for shape in shapes]

    def ptx(self, text):
        program = Program(self.folder, text, ["--target", "cuda", "--ptxas", "off"])
        return program.module.read_bytes().decode("latin-1")

    def test_edges(self):
        for shape in SHAPES:
            a, b, c = self.operands(*shape)
            self.check("plain", [a, b, c], a @ b + c)

    def test_transposes(self):
        for shape in ((1, 2, 3), (67, 130, 19)):
            a, b, c = self.operands(*shape)
            y = a @ b + c
            self.check("transposed", [a, a.T, b, b.T, c, c.T], y, y, y.T)

    def test_batches_on_any_number_of_workgroups(self):
        for most, batch, terms in (("4096", 0, 5), ("4096", 3, 18), ("1", 2, 0), ("5", 3, 18)):
            a, b, c = self.operands(65, 70, terms, batch=(batch,))
            with mock.patch.dict(os.environ, IRFARM_MAX_WORKGROUPS=most):
                self.check("batch", [a, b, c], a @ b + c)

    def test_a_layer_takes_in_its_broadcasts_and_its_consumer(self):
        x, w, bias = self.floats(3, 29, 20), self.floats(20, 70), self.floats(70)
        self.check("layer", [x, w, bias], np.maximum(x @ w + bias, 0))
        self.assertEqual(self.simt.counters["execute.dispatches"], 1)

    def test_convolution(self):
        x, w, c = self.integers(2, 3, 13, 9), self.integers(66, 3, 3, 2), self.integers(2, 66, 6, 8)
        windows = np.lib.stride_tricks.sliding_window_view(x, (3, 2), (2, 3))[:, :, ::2]
        self.check("convolution", [x, w, c], np.einsum("nchwij,fcij->nfhw", windows, w) + c)

    def test_types(self):
        for function, dtype in (
            ("doubles", np.float64),
            ("halves", np.float16),
            ("bytes", np.int8),
        ):
            a, b, c = self.operands(66, 9, 21, dtype=dtype)
            self.check(function, [a, -b, c], c - a @ b)

    def test_padding_leaves_infinities_and_negative_zeros(self):
        a, b, c = self.operands(3, 2, 17)
        a[0, -1], a[1], c[1] = np.inf, -0.0, -0.0
        self.check("plain", [a, b, c], a @ b + c)
        self.assertTrue(np.signbit(self.simt.call("plain", [a, b, c], 1)[0][1]).all())

    def test_a_fault_in_a_factor(self):
        at, b, c = self.operands(70, 5, 37, dtype=np.int32)
        table = self.integers(9, dtype=np.int32)
        shifted = b + np.arange(37, dtype=np.int32)[:, None]
        self.check("computed", [at, table, b, c], table[at] @ shifted + c)
        at[-1, -1] = 9
        self.check_fails("computed", [at, table, b, c], "out of range")

    def test_an_assertion_sees_every_pair(self):
        a, b, c = self.operands(9, 10, 11, dtype=np.int32)
        self.check("asserted", [a, -b, c], c - a @ b)
        a[4, 7] = -b[7, 3]
        self.check_fails("asserted", [a, -b, c], "equal factors")

    def test_without_fusion_or_optimisation(self):
        flags = ["--target", "simt", "-O0", "--fusion", "off"]
        self.programs = [Program(self.folder, matmul("?", "?", "?"), flags)]
        a, b, c = self.operands(65, 3, 17)
        self.check("main", [a, b, c], a @ b + c)

    def test_the_ptx_has_fma_and_wide_shared_loads(self):
        for shape in (("?", "?", "?"), (128, 384, 1536), (8, 8, 64)):
            ptx = self.ptx(matmul(*shape))
            self.assertEqual(ptx.count("fma.rn.f32"), 16 * 16)
            self.assertEqual(len(re.findall(WIDE_SHARED_LOAD, ptx)), 2 * 16)

    def test_thin_and_long_ones_are_not_tiled(self):
        for shape in ((1, "?", "?"), (512, 7, 512), (8, 8, 65)):
            ptx = self.ptx(matmul(*shape))
            self.assertEqual(ptx.count(".entry"), 1)
            self.assertEqual(re.findall(rf"fma\.|{WIDE_SHARED_LOAD}", ptx), [])

    @unittest.skipUnless(HAS_TOOLKIT, "needs ptxas")
    def test_nothing_spills(self):
        flags = ["--target", "cuda", "--gpu-arch", "sm_90"]
        for program in (self.cuda, Program(self.folder, self.cuda.source.read_text(), flags)):
            self.assertEqual(program.counters["link.spill_bytes"], 0)
