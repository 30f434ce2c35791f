"""bf16, against NumPy's float64 rounded to eight significant bits."""

import numpy as np
from programs import Program, ProgramTest, tool

ALL_REDUCE = """func.func @sum(%x: tensor<?xbf16>) -> tensor<?xbf16> {
  %t = irf.start %x combiner add : tensor<?xbf16> -> !irf.token<all_reduce, tensor<?xbf16>>
  %y = irf.done %t : !irf.token<all_reduce, tensor<?xbf16>>
  return %y : tensor<?xbf16>
}"""


def rounded(x):
    """The nearest bf16, as a float64. One that is too large becomes infinite in `pack`."""
    x = np.asarray(x, np.float64)
    unit = np.ldexp(1.0, np.maximum(np.frexp(x)[1], -125) - 8)
    return np.rint(x / unit) * unit


def pack(x):
    with np.errstate(over="ignore"):
        single = np.asarray(rounded(x), np.float32)
    return np.asarray(single.view(np.uint32) >> 16, np.uint16).view("V2")


def unpack(x):
    return (x.view(np.uint16).astype(np.uint32) << 16).view(np.float32)


def every_number():
    bits = np.arange(2**16, dtype=np.uint16)
    return bits[(bits & 0x7FFF) <= 0x7F80].view("V2")


class Bfloat(ProgramTest):
    source = "bfloat.mlir"
    on_gpu = True

    def numbers(self, *shape):
        return rounded(self.rng.uniform(-4, 4, shape))

    def test_every_number_widens(self):
        x = every_number()
        for program in self.programs:
            for wide in program.call("widen", [x], 2):
                np.testing.assert_array_equal(wide, unpack(x))

    def test_rounding_at_and_beside_every_tie(self):
        exact = unpack(every_number())
        ties = (exact[np.isfinite(exact)].view(np.uint32) | 0x8000).view(np.float32)
        for function, dtype in (("from_f32", np.float32), ("from_f64", np.float64)):
            tie = ties.astype(dtype)
            beside = [np.nextafter(tie, dtype(end)) for end in (-np.inf, np.inf)]
            x = np.concatenate([exact, tie, *beside])
            self.check(function, [x], pack(x))
        x = np.float64([1e300, -1e300, 1e-300, -1e-300])
        self.check("from_f64", [x], pack(x))

    def test_nan_stays_nan(self):
        x = np.uint32([0x7F800001, 0x7FFFFFFF, 0xFFFFFFFF, 0x7FC00000]).view(np.float32)
        for program in self.programs:
            for function, nans in (("from_f32", x), ("from_f64", np.float64([np.nan]))):
                self.assertTrue(np.isnan(unpack(*program.call(function, [nans], 1))).all())

    def test_integers(self):
        x = np.int32([0, 257, 259, -259, 2**30 + 2**22 + 1, -(2**31), 2**31 - 1])
        self.check("integers", [x], pack(x), pack(x.view(np.uint32)), np.int64(rounded(x)))

    def test_each_op_rounds(self):
        a, b = self.numbers(2, 1000)
        expected = rounded(a * b) + a, a / b, np.where(a < b, -a, b)
        self.check("arithmetic", [pack(a), pack(b)], *map(pack, expected), a < b)

    def test_functions(self):
        x = self.numbers(300)
        for program in self.programs:
            results = program.call("functions", [pack(x)], 4)
            for y, function in zip(results, (np.exp, np.cbrt, np.sin, np.cos), strict=True):
                np.testing.assert_allclose(unpack(y), function(x), rtol=2**-8 + 1e-5)

    def test_scalars(self):
        x = total = rounded(1.37)
        for step in range(200):
            total = rounded(total + (0.5, 3)[step % 2])
        self.check("scalars", [pack(x), 200], pack(x * 3), pack(total), pack(x).view(np.int16))

    def test_sums_accumulate_in_f32(self):
        # Small whole numbers add exactly in f32, in any order.
        for shape in ((3, 8192), (8195, 3), (0, 2)):
            x = self.rng.integers(-1, 4, shape)
            rows, columns = (self.rng.integers(5, size=extent) for extent in shape)
            expected = x.sum(1) + rows, x.sum(0) + columns, np.maximum(x.max(1), rows)
            self.check("reduce", [pack(x), pack(rows), pack(columns)], *map(pack, expected))

    def test_matmul_accumulates_in_f32(self):
        a, b = self.rng.integers(-9, 30, (3, 8192)), self.rng.integers(-9, 30, (8192, 5))
        self.check("matmul", [pack(a), pack(b)], pack(a @ b))

    def test_results_are_printed(self):
        process = self.plain.start("from_f32", [np.float32([-1.5, np.pi, np.inf])])
        self.assertEqual(process.stdout, "tensor<3xbf16> = [-1.5, 3.141, inf]\n")

    def test_f16_is_not_taken_for_bf16(self):
        process = self.plain.start("widen", [np.float16([1])])
        self.assertEqual(process.returncode, 2)
        self.assertIn(
            "holds a tensor<1xf16>, and the function takes tensor<?xbf16>", process.stderr
        )

    def test_all_reduce(self):
        parts = self.numbers(2, 500)
        for replica, part in enumerate(parts):
            np.save(self.folder / f"part{replica}.npy", pack(part))
        total = self.folder / "total.npy"
        files = [f"--input={self.folder}/part{{replica}}.npy", f"--output={total}"]
        module = Program(self.folder, ALL_REDUCE).module
        process = tool("irfarm-run", module, "--function", "sum", "--replicas", 2, *files)
        self.assertEqual(process.returncode, 0, process.stderr)
        np.testing.assert_array_equal(unpack(np.load(total)), rounded(parts.sum(0)))
