"""Each way in which a GPU divides a reduction among its threads, against NumPy."""

import itertools
import os
from unittest import mock

import numpy as np
from programs import Program, ProgramTest

# Single rows and columns, short and long ones, aligned and not, and enough to split workgroups.
SHAPES = [
    *itertools.product((0, 1, 31, 33), repeat=2),
    *((1, 100003), (3, 40009), (2, 32768), (13, 1031), (67, 257), (64, 256)),
    *((40009, 1), (20011, 3), (8192, 8), (2053, 131), (2, 4099)),
]


class Reductions(ProgramTest):
    source = "reductions.mlir"
    on_gpu = True

    def integers(self, *shape, dtype=np.int32):
        """Sums of these are exact, so a lost or repeated element shows."""
        return self.rng.integers(1, 9, shape).astype(dtype)

    def check_sums(self, shape):
        x = self.integers(*shape, dtype=np.float32)
        self.check("sums", [x], *(np.float32(x.sum(axis) + 5) for axis in (1, 0, None)))

    def check_cube(self, shape):
        x = self.integers(*shape)
        sums = [x.sum(axes, np.int32) for axes in ((1, 2), (0, 2), (0, 1), 1)]
        starts = [self.integers(*part.shape) for part in sums]
        self.check("cube", [x, *starts], *map(np.add, sums, starts))

    def test_rows_columns_and_all(self):
        for shape in SHAPES:
            self.check_sums(shape)

    def test_several_dimensions(self):
        for shape in (
            *itertools.permutations((0, 3, 33)),
            *itertools.permutations((2, 31, 521)),
            (20011, 2, 3),
            (3, 2, 20011),
        ):
            self.check_cube(shape)

    def test_any_number_of_workgroups(self):
        self.programs = self.programs[2:]
        for most in ("1", "3", "7"):
            with mock.patch.dict(os.environ, IRFARM_MAX_WORKGROUPS=most):
                for shape in ((2, 70001), (10007, 13), (263, 521)):
                    self.check_sums(shape)
                self.check_cube((67, 3, 263))

    def test_static_shapes(self):
        x = self.rng.integers(-128, 128, (3, 8200), np.int8)
        unit = self.integers(5, 1, dtype=np.int8)
        rows = (x.sum(1) + 1).astype(np.int8)
        self.check("fixed", [x, unit], rows, x.max(0, initial=1), unit[:, 0] + np.int8(1))

    def test_producers_and_consumers_share_the_kernel(self):
        for rows, columns in ((3, 0), (31, 33), (2, 70001), (5, 64)):
            x = self.integers(rows, columns, dtype=np.float16)
            w, bias = self.integers(columns, dtype=np.float32), self.floats(rows)
            expected = np.sqrt(x.astype(np.float32) @ w + 2) + bias + np.arange(rows)
            self.check("fused", [x, w, bias, np.float32(2)], np.float32(expected))
            self.assertEqual(self.simt.counters["execute.dispatches"], 1)

    def test_consumer_transposes(self):
        for a, b, c in ((3, 0, 5), (5, 31, 33), (2, 8209, 8)):
            x, init = self.rng.integers(999, size=(a, b, c), dtype=np.int32), self.integers(a, c)
            expected = np.maximum(x.max(1, initial=0), init).T - np.arange(a, dtype=np.int32)
            self.check("transposed", [x, init, self.integers(c, a)], expected)
            self.assertEqual(self.simt.counters["execute.dispatches"], 1)

    def test_payload_sees_its_indices(self):
        for shape in ((0, 3), (31, 33), (3, 8209), (8209, 3)):
            x = self.integers(*shape, dtype=np.int64)
            i, j = np.indices(shape)
            self.check("moments", [x], (x * (i - j)).sum())
            self.assertEqual(self.simt.counters["execute.dispatches"], 1)

    def test_a_fault_in_one_thread(self):
        table = np.int32([1, 7, 250, 0, 1000])
        for rows, columns in ((33, 31), (2, 70001)):
            at, init = self.rng.integers(3, size=(rows, columns)), self.integers(rows)
            self.check("lookup", [at, table, init], init + (1000 // table[at]).sum(1, np.int32))
            for bad, message in ((3, "division by zero"), (4, "too large"), (5, "out of range")):
                at[-1, columns // 2] = bad
                self.check_fails("lookup", [at, table, init], message)

    def test_other_combiners_keep_their_order(self):
        x, init = self.integers(33, 257, dtype=np.float32), self.integers(33, dtype=np.float32)
        self.check("alternating", [x, init], x[:, ::2].sum(1) - x[:, 1::2].sum(1) - init)

    def test_without_fusion_or_optimisation(self):
        flags = ["--target", "simt", "-O0", "--fusion", "off"]
        self.programs = [Program(self.folder, self.simt.source.read_text(), flags)]
        self.check_sums((3, 40009))
        self.check_cube((33, 3, 31))
