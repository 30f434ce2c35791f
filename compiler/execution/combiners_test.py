"""Every combiner on every type, along rows and columns, against NumPy."""

import numpy as np
from programs import ProgramTest


def unsigned(function):
    def reduce(x, axis):
        return function.reduce(x.view(f"u{x.itemsize}"), axis).view(x.dtype)

    return reduce


def wrapping(function):
    return lambda x, axis: function.reduce(x, axis, x.dtype)


FLOAT = {
    "addf": wrapping(np.add),
    "mulf": wrapping(np.multiply),
    "minimumf": np.minimum.reduce,
    "maximumf": np.maximum.reduce,
    "minnumf": np.fmin.reduce,
    "maxnumf": np.fmax.reduce,
}
ARITHMETIC = {
    "addi": wrapping(np.add),
    "muli": wrapping(np.multiply),
    "minsi": np.minimum.reduce,
    "maxsi": np.maximum.reduce,
}
BITWISE = {
    "minui": unsigned(np.minimum),
    "maxui": unsigned(np.maximum),
    "andi": np.bitwise_and.reduce,
    "ori": np.bitwise_or.reduce,
    "xori": np.bitwise_xor.reduce,
}
FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
# Narrow integers and `index` accumulate as i32 and i64.
INTEGERS = [
    ("i1", np.bool_, BITWISE),
    ("i8", np.int8, ARITHMETIC),
    ("i16", np.int16, BITWISE),
    ("i32", np.int32, BITWISE),
    ("i64", np.int64, BITWISE),
    ("index", np.int64, ARITHMETIC),
]
SHAPES = [(0, 0), (0, 31), (33, 0), (1, 1), (31, 33), (48, 64), (2, 70001), (20011, 7)]


def function_text(element, combiners):
    """Reduces a matrix both ways. Each way is one op, with a result for each combiner."""
    vector = f"tensor<?x{element}>"
    count = len(combiners)
    numbers = range(count)

    def repeated(text, times=count):
        return ", ".join([text] * times)

    def reduction(name, kept, loops):
        maps = repeated(f"affine_map<(i, j) -> ({kept})>")
        olds = ", ".join(f"%old{n}: {element}" for n in numbers)
        body = "\n".join(
            f"%new{n} = arith.{op} %v, %old{n} : {element}" for n, op in enumerate(combiners)
        )
        return f"""%{name}:{count} = linalg.generic {{iterator_types = [{loops}],
            indexing_maps = [affine_map<(i, j) -> (i, j)>, {maps}]}}
            ins(%x : tensor<?x?x{element}>) outs({repeated(f"%{name}0")} : {repeated(vector)}) {{
          ^bb0(%v: {element}, {olds}):
          {body}
          linalg.yield {", ".join(f"%new{n}" for n in numbers)} : {repeated(element)}
        }} -> ({repeated(vector)})"""

    results = ", ".join(f"%{name}#{n}" for name in ("rows", "columns") for n in numbers)
    return f"""func.func @{element}(%x: tensor<?x?x{element}>, %rows0: {vector},
        %columns0: {vector}) -> ({repeated(vector, 2 * count)}) {{
      {reduction("rows", "i", '"parallel", "reduction"')}
      {reduction("columns", "j", '"reduction", "parallel"')}
      return {results} : {repeated(vector, 2 * count)}
    }}\n"""


class Combiners(ProgramTest):
    on_gpu = True

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        functions = [function_text(element, FLOAT) for element in FLOATS]
        functions += [function_text(element, combiners) for element, _, combiners in INTEGERS]
        cls.build("".join(functions))

    def check_matrix(self, element, combiners, whole):
        """The first column and row of `whole` are the initial values."""
        with np.errstate(all="ignore"):
            rows = [reduce(whole[1:], 1) for reduce in combiners.values()]
            columns = [reduce(whole[:, 1:], 0) for reduce in combiners.values()]
        self.check(element, [whole[1:, 1:], whole[1:, 0], whole[0, 1:]], *rows, *columns)

    def scatter(self, whole, values):
        whole.flat[self.rng.integers(whole.size, size=len(values))] = values
        return whole

    def exact_floats(self, rows, columns, dtype):
        """No order of sums or products rounds these."""
        signs = self.rng.choice([-1, 1], (rows + 1, columns + 1)).astype(dtype)
        return self.scatter(signs, [2, -2, 4, -4, 0.5, 3])

    def test_floats(self):
        for element, dtype in FLOATS.items():
            for shape in SHAPES:
                self.check_matrix(element, FLOAT, self.exact_floats(*shape, dtype))

    def test_nan_and_infinities(self):
        for element, dtype in FLOATS.items():
            for shape in ((31, 33), (4, 40009)):
                whole = self.scatter(self.exact_floats(*shape, dtype), [np.inf, -np.inf] * 2)
                whole[1, -1] = whole[2] = np.nan
                whole[3], whole[4] = np.inf, -np.inf
                self.check_matrix(element, FLOAT, whole)
                self.check_matrix(element, FLOAT, whole.T.copy())

    def test_integers(self):
        for element, dtype, combiners in INTEGERS:
            for rows, columns in SHAPES:
                # With few distinct values, `andi` and `ori` keep some bits of each kind.
                values = self.rng.integers(-(2**63), 2**63, 9)
                bits = self.scatter(self.rng.choice(values[:2], (rows + 1, columns + 1)), values)
                if dtype is np.bool_:
                    whole = np.isin(bits, values[2:]) ^ (np.c_[: rows + 1] % 2 == 0)
                else:
                    # Odd factors keep a product from reaching zero.
                    whole = (bits | 1).astype(dtype)
                self.check_matrix(element, combiners, whole)
