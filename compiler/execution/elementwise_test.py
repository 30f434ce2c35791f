"""Arith and math ops against NumPy: on tensors in kernels, and on scalars in the bytecode."""

import math

import numpy as np
from programs import ProgramTest

FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
INTEGERS = {"i8": np.int8, "i32": np.int32, "index": np.int64}


def unsigned(function):
    def apply(a, b):
        result = function(*(x.view(f"u{x.itemsize}") for x in (a, b)))
        return result if result.dtype == bool else result.view(a.dtype)

    return apply


def divide(a, b):
    return (a - np.fmod(a, b)) // b


FLOAT_OPS = {
    "arith.addf %a, %b": np.add,
    "arith.divf %a, %b": np.divide,
    "arith.remf %a, %b": np.fmod,
    "arith.minimumf %a, %b": np.minimum,
    "arith.maxnumf %a, %b": np.fmax,
    "arith.cmpf olt, %a, %b": np.less,
    "arith.cmpf uge, %a, %b": lambda a, b: ~(a < b),
    "math.atan2 %a, %b": np.arctan2,
    "math.powf %a, %b": np.power,
    "math.asinh %a": np.arcsinh,
    "math.cbrt %a": np.cbrt,
    "math.erf %a": lambda a: np.vectorize(math.erf)(a).astype(a.dtype),
    "math.exp %a": np.exp,
    "math.expm1 %a": np.expm1,
    "math.floor %a": np.floor,
    "math.isinf %a": np.isinf,
    "math.isnan %a": np.isnan,
    "math.log %a": np.log,
    "math.log1p %a": np.log1p,
    "math.roundeven %a": np.rint,
    "math.sin %a": np.sin,
    "math.sqrt %a": np.sqrt,
    "math.tanh %a": np.tanh,
}
INTEGER_OPS = {
    "arith.subi %a, %b": np.subtract,
    "arith.muli %a, %b": np.multiply,
    "arith.divsi %a, %b": divide,
    "arith.remsi %a, %b": np.fmod,
    "arith.floordivsi %a, %b": np.floor_divide,
    "arith.ceildivsi %a, %b": lambda a, b: a // b + (a % b != 0),
    "arith.divui %a, %b": unsigned(np.floor_divide),
    "arith.xori %a, %b": np.bitwise_xor,
    "arith.minsi %a, %b": np.minimum,
    "arith.maxui %a, %b": unsigned(np.maximum),
    "arith.cmpi sle, %a, %b": np.less_equal,
    "arith.cmpi ugt, %a, %b": unsigned(np.greater),
}
OTHERS = """
func.func @conversions(%a: tensor<?xf64>, %k: i8) -> (tensor<?xf16>, tensor<?xi32>, i64, i64, f32) {
  %half = arith.truncf %a : tensor<?xf64> to tensor<?xf16>
  %whole = arith.fptosi %a : tensor<?xf64> to tensor<?xi32>
  %signed = arith.extsi %k : i8 to i64
  %unsigned = arith.extui %k : i8 to i64
  %real = arith.sitofp %k : i8 to f32
  return %half, %whole, %signed, %unsigned, %real : tensor<?xf16>, tensor<?xi32>, i64, i64, f32
}
func.func @powers(%a: tensor<?xf32>, %n: tensor<?xi64>, %mask: tensor<?xi1>)
    -> (tensor<?xf32>, tensor<?xi64>) {
  %real = math.fpowi %a, %n : tensor<?xf32>, tensor<?xi64>
  %masked = arith.select %mask, %real, %a : tensor<?xi1>, tensor<?xf32>
  %whole = math.ipowi %n, %n : tensor<?xi64>
  return %masked, %whole : tensor<?xf32>, tensor<?xi64>
}
"""


def function_text(name, ops, element, pattern):
    operand = pattern.format(element)
    types = ", ".join(
        pattern.format("i1" if "cmp" in op or "math.is" in op else element) for op in ops
    )
    body = "".join(f"  %{number} = {op} : {operand}\n" for number, op in enumerate(ops))
    results = ", ".join(f"%{number}" for number in range(len(ops)))
    return (
        f"func.func @{name}_{element}(%a: {operand}, %b: {operand}) -> ({types}) {{\n"
        f"{body}  return {results} : {types}\n}}\n"
    )


class Elementwise(ProgramTest):
    on_gpu = True

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        functions = [
            function_text(name, ops, element, pattern)
            for ops, elements in ((FLOAT_OPS, FLOATS), (INTEGER_OPS, INTEGERS))
            for element in elements
            for name, pattern in (("tensor", "tensor<?x{}>"), ("scalar", "{}"))
        ]
        cls.build("".join(functions) + OTHERS)

    def check_ops(self, ops, element, a, b):
        with np.errstate(all="ignore"):
            expected = [f(a, b) if "%b" in op else f(a) for op, f in ops.items()]
        self.check(f"tensor_{element}", [a, b], *expected)
        for at in range(6):
            self.check(f"scalar_{element}", [a[at], b[at]], *(array[at] for array in expected))

    def test_floats(self):
        for element, dtype in FLOATS.items():
            a, b = 4 * self.floats(2, 1031, dtype=dtype)
            a[:5] = np.nan, np.inf, -np.inf, 0, 100
            self.check_ops(FLOAT_OPS, element, a, b)

    def test_integers(self):
        for element, dtype in INTEGERS.items():
            limits = np.iinfo(dtype)
            a, b = self.rng.integers(limits.min, limits.max, (2, 1031), dtype)
            b[b == 0] = 3
            a[:4], b[:4] = (limits.min, -7, 7, -6), (-1, 2, -2, 3)
            self.check_ops(INTEGER_OPS, element, a, b)

    def test_division_by_zero(self):
        a, b = np.int32([1, 2]), np.int32([1, 0])
        self.check_fails("tensor_i32", [a, b], "integer division by zero")
        self.check_fails("scalar_i32", [a[1], b[1]], "integer division by zero")

    def test_conversions(self):
        a = 100 * self.floats(31, dtype=np.float64)
        casts = a.astype(np.float16), a.astype(np.int32)
        self.check("conversions", [a, np.int8(-3)], *casts, -3, 253, np.float32(-3))

    def test_integer_powers(self):
        a, n = self.floats(9), np.arange(9)
        mask = n % 3 > 0
        self.check("powers", [a, n, mask], np.where(mask, a**n, a).astype(np.float32), n**n)
