"""Sums and products in f16 accumulate in f32, and are rounded once."""

import numpy as np
from programs import ProgramTest

LONG = 8192


def half(x):
    return np.asarray(x, np.float16)


def wide(x):
    return x.astype(np.float64)


class HalfPrecision(ProgramTest):
    source = "half_precision.mlir"
    on_gpu = True

    def positive(self, *shape):
        return half(self.rng.uniform(0.5, 1.5, shape))

    def test_sums(self):
        for x in (half(np.ones((3, LONG))), self.positive(5, LONG + 3), self.positive(2, 0)):
            start = self.positive(len(x))
            total = half(wide(x).sum(1) + start)
            self.check("rows", [x, start], total)
            self.check("columns", [x.T.copy(), start], total)

    def test_partial_product_may_leave_the_range(self):
        x = half([300, 300, 300, 1 / 256, 1 / 256, 1 / 256])
        self.check("product", [x, half(2)], half(2 * wide(x).prod()))

    def test_matmul(self):
        for m, k, n in ((3, LONG, 5), (17, 33, 300), (2, 0, 2)):
            a, b, c = self.positive(m, k), self.positive(k, n), self.positive(m, n)
            self.check("matmul", [a, b, c], half(wide(a) @ wide(b) + c), c)

    def test_products_of_a_matmul_are_not_rounded(self):
        a, b, c = half([[300, 300]]), half([[300], [-299]]), half([[0]])
        self.check("matmul", [a, b, c], half([[300]]), c)

    def test_shape_errors_name_the_op(self):
        a, b, c = self.positive(2, 3), self.positive(3, 4), self.positive(2, 5)
        self.check_fails("matmul", [a, b, c], "dimension 1 of operand 2 of linalg.matmul")

    def test_convolution(self):
        x, w, start = self.positive(LONG + 6), self.positive(LONG), self.positive(7)
        self.check("convolve", [x, w, start], half(np.correlate(wide(x), wide(w)) + start))

    def test_softmax_sums_to_one(self):
        x = self.floats(2, LONG, dtype=np.float16)
        powers = np.exp(wide(x))
        for program in self.programs:
            [y] = program.call("softmax", [x], 1)
            np.testing.assert_allclose(y, powers / powers.sum(1, keepdims=True), rtol=5e-3)

    def test_masked_sum_beside_a_maximum(self):
        x, start = self.floats(3, 4 * LONG, dtype=np.float16), half([0, 1, 2])
        rest = half(start - wide(x).clip(0).sum(1))
        self.check("masked", [x, start], rest, np.maximum(x.max(1), start))

    def test_partial_totals_that_are_read_stay_in_f16(self):
        x = half(np.ones((2, LONG)))
        self.check("running", [x, half([0, 0])], np.cumsum(x, 1, np.float16))
