"""Linalg and tensor ops against NumPy, and the checks that guard them."""

import itertools

import numpy as np
from programs import SIZES, ProgramTest


class Tensors(ProgramTest):
    source = "tensors.mlir"
    on_gpu = True

    def test_reductions(self):
        for shape in itertools.product((0, 1, 17, 263), repeat=2):
            x = self.floats(*shape)
            sums = (x.sum(axis, np.float64).astype(np.float32) for axis in (1, 0))
            self.check("reductions", [x], *sums, x.max(initial=-2))

    def test_argmax_keeps_the_first_of_equals(self):
        x = self.rng.integers(0, 9, (3, 101), np.int32)
        self.check("argmax", [x], x.argmax(1))

    def test_convolution(self):
        for batch in (0, 1, 3):
            x, w, init = (
                self.floats(batch, 9, 9, 3),
                self.floats(3, 2, 3, 5),
                self.floats(batch, 4, 4, 5),
            )
            taps = (x[:, i : i + 7 : 2, j : j + 7 : 2] @ w[i, j] for i, j in np.ndindex(3, 2))
            self.check("convolve", [x, w, init], init + sum(taps))
        self.check_fails("convolve", [x[:, :8], w, init], "dimension 1 of operand 0 .* extent 8")

    def test_pooling(self):
        x = self.floats(1, 4, 6, 2)
        self.check("pool", [x], x.reshape(1, 2, 2, 3, 2, 2).max((2, 4)))

    def test_matmul_widens_its_operands(self):
        a, b = self.floats(5, 37, dtype=np.float16), self.floats(37, 300, dtype=np.float16)
        self.check("mixed_matmul", [a, b], a.astype(np.float32) @ b.astype(np.float32))

    def test_indices_follow_a_fused_transpose(self):
        for m, n in zip((*SIZES, 1031), (3, 1, 0, 1033, 19, 37), strict=True):
            self.check("transposed_indices", [m, n], np.arange(m) * 1000 + np.c_[:n], 2)
        self.check_fails("transposed_indices", [-1, 2], "extent -1 is negative")
        self.check_fails("transposed_indices", [2**40, 2**40], "too large")

    def test_gather(self):
        table, indices = self.floats(7), np.array([6, 0, 3, 3, 1])
        self.check("gather", [table, indices], table[indices])
        for inputs in ([table, indices + 1], [table, -indices], [table[:0], indices]):
            self.check_fails("gather", inputs, r"program.mlir:\d+.* out of range")

    def test_slices_leave_their_source_alone(self):
        x = self.floats(5, 8)
        for size in (0, 1, 4):
            part, updated = x[2, 1::2][:size], x.copy()
            updated[:size, 0] = part
            self.check("slices", [x, 2, size], part, updated, x)
        for row, size in ((5, 1), (-1, 1), (0, 5), (0, -1), (0, 2**63 - 1)):
            self.check_fails("slices", [x, row, size], "extract_slice: .* out of range")
        self.check_fails("slices", [x[:3], 0, 4], "insert_slice: .* out of range for extent 3")

    def test_pad_and_concat(self):
        for size in SIZES:
            x, y = self.floats(3, size), self.floats(3, 2)
            expected = np.pad(np.hstack([x, y, x]), ((4, 2), (1, 0)), constant_values=9)
            self.check("pad_and_concat", [x, y, 4], expected)
        self.check_fails("pad_and_concat", [x, y[:2], 0], "tensor.concat is 2, and must be 3")

    def test_reshapes(self):
        x = self.floats(6)
        self.check("reshapes", [x, np.int32([3, 2])], x.reshape(3, 2), x.view(np.int32))
        self.check_fails("reshapes", [x, np.int32([3, 3])], "differ in their number of elements")
        self.check_fails("reshapes", [x[:4], np.int32([2, 2])], "tensor.cast is 4, and must be 6")

    def test_constants(self):
        self.check(
            "constants",
            [1, np.int16(-7)],
            np.int16([1, -7, 3]),
            np.int16([1, -2, 3]),
            [True, False, True],
            np.int16([[-2, -7], [-7, -2]]),
            np.float32([1, 2]),
        )
        self.check_fails("constants", [3, np.int16(0)], r"index \[3\] is out of range")
