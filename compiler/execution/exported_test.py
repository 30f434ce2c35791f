"""The forms that exporters and upstream's passes write beside linalg, against NumPy."""

import numpy as np
from programs import SIZES, ProgramTest


def unsigned(function):
    return lambda a, b: function(a.view(np.uint64), b.view(np.uint64)).view(np.int64)


def compare_unsigned(function):
    return lambda a, b: function(a.view(np.uint64), b.view(np.uint64))


ORDERS = {"lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal}
COMPARISONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    **{f"s{name}": order for name, order in ORDERS.items()},
    **{f"u{name}": compare_unsigned(order) for name, order in ORDERS.items()},
}
ARITHMETIC = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "divs": lambda a, b: (a - np.fmod(a, b)) // b,
    "divu": unsigned(np.floor_divide),
    "ceildivs": lambda a, b: -(-a // b),
    "ceildivu": unsigned(lambda a, b: a // b + (a % b != 0)),
    "floordivs": np.floor_divide,
    "rems": np.fmod,
    "remu": unsigned(np.remainder),
    "maxs": np.maximum,
    "maxu": unsigned(np.maximum),
    "mins": np.minimum,
    "minu": unsigned(np.minimum),
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
SHIFTS = {"shl": np.left_shift, "shrs": np.right_shift, "shru": unsigned(np.right_shift)}


def index_functions(name, ops, result):
    """The ops on scalars, and the same in the body of a generic."""
    count = len(ops)
    values = ", ".join(f"%r{n}" for n in range(count))
    body = "\n".join(f"%r{n} = index.{op}" for n, op in enumerate(ops))
    scalars = ", ".join([result] * count)
    tensors = ", ".join([f"tensor<?x{result}>"] * count)
    return f"""func.func @{name}(%a: index, %b: index) -> ({scalars}) {{
      {body}
      return {values} : {scalars}
    }}
    func.func @{name}_in_body(%x: tensor<?xindex>, %y: tensor<?xindex>) -> ({tensors}) {{
      %c0 = index.constant 0
      %n = tensor.dim %x, %c0 : tensor<?xindex>
      %out = tensor.empty(%n) : tensor<?x{result}>
      %z:{count} = linalg.generic {{iterator_types = ["parallel"],
          indexing_maps = [{", ".join(["affine_map<(i) -> (i)>"] * (count + 2))}]}}
          ins(%x, %y : tensor<?xindex>, tensor<?xindex>)
          outs({", ".join(["%out"] * count)} : {tensors}) {{
      ^body(%a: index, %b: index, {", ".join(f"%old{n}: {result}" for n in range(count))}):
        {body}
        linalg.yield {values} : {scalars}
      }} -> ({tensors})
      return {", ".join(f"%z#{n}" for n in range(count))} : {tensors}
    }}\n"""


class IndexDialect(ProgramTest):
    on_gpu = True

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.build(
            index_functions("arithmetic", [f"{op} %a, %b" for op in ARITHMETIC], "index")
            + index_functions("shifts", [f"{op} %a, %b" for op in SHIFTS], "index")
            + index_functions("compare", [f"cmp {op}(%a, %b)" for op in COMPARISONS], "i1")
        )

    def check_ops(self, name, ops, a, b):
        expected = [function(a, b) for function in ops.values()]
        self.check(f"{name}_in_body", [a, b], *expected)
        for n in range(len(a)):
            self.check(name, [a[n], b[n]], *(values[n] for values in expected))

    def test_arithmetic_and_comparisons(self):
        a, b = np.int64([[7, -7, 7, -7, 0, 6, 2**40 + 1], [2, 2, -2, -2, 5, 6, -(2**33)]])
        self.check_ops("arithmetic", ARITHMETIC, a, b)
        self.check_ops("compare", COMPARISONS, a, b)

    def test_shifts(self):
        self.check_ops("shifts", SHIFTS, *np.int64([[5, -5, 2**40, -1], [0, 1, 20, 63]]))

    def test_division_by_zero(self):
        self.check_fails("arithmetic", [1, 0], "division by zero")
        self.check_fails("arithmetic_in_body", [[1], [0]], "division by zero")


def affine_results(i, n):
    def digits(down, up, rest):
        return i // down - (-i // up) * 100 + i % rest * 10000

    bounds = np.broadcast_arrays(4, n - i, i * 2)
    return digits(3, 4, 5) - n, digits(n, n, n), np.min(bounds, 0), np.max(bounds, 0)


class Exported(ProgramTest):
    source = "exported.mlir"
    on_gpu = True

    def test_affine(self):
        for i in (-13, -12, 0, 1, 12, 2**40 + 1):
            self.check("affine", [i, 6], *affine_results(i, 6))
        x = np.arange(-40, 41)
        for n in (1, 7):
            self.check("affine_in_body", [x, n], *affine_results(x, n))

    def test_affine_division_by_zero(self):
        self.check_fails("affine", [3, 0], "division by zero")
        self.check_fails("affine_in_body", [[3], 0], "division by zero")

    def test_tiled_loop(self):
        for size in SIZES:
            x = self.floats(size)
            self.check("tiled", [x], x * x)

    def test_a_copy_leaves_its_source_alone(self):
        x = self.floats(3)
        self.check("copy", [x, np.float32(9)], x, np.float32([9, *x[1:]]))

    def test_index_casts(self):
        low, word = np.int8(-2), np.int32(510)
        self.check("index_casts", [2**32 + 510, np.int8(-3)], -3, 253, low, word, 64, True)

    def test_poison(self):
        x = self.floats(5)
        self.check("poison", [x, 2], x, np.abs(x), [2, 1])

    def test_attributes_of_unknown_dialects(self):
        x = self.floats(5)
        self.check("annotated", [x], x + x)

    def test_tables_in_bodies(self):
        x = self.rng.integers(6, size=50)
        self.check("tables", [x, self.floats(50)], np.float32([2, 3, 5, 7, 0.5, 0.5])[x])
        self.check("generated_from_table", [], np.int32([1, 5, 9]))
        for outside in (-1, 6):
            self.check_fails("tables", [[outside], self.floats(1)], "out of range")
