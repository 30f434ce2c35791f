"""linalg.pack and linalg.unpack, against NumPy's pad, reshape and transpose."""

import numpy as np
from programs import ProgramTest


def split(x, m, n, padding=0):
    """Its axes are the tile's row, the row within it, the tile's column, and the column within."""
    x = np.pad(x, ((0, -x.shape[0] % m), (0, -x.shape[1] % n)), constant_values=padding)
    return x.reshape(x.shape[0] // m, m, x.shape[1] // n, n)


class Packing(ProgramTest):
    source = "packing.mlir"
    on_gpu = True

    def test_whole_tiles(self):
        for rows, columns, m, n in ((6, 8, 3, 2), (4, 4, 4, 1), (0, 6, 2, 3), (128, 300, 16, 5)):
            x = self.floats(rows, columns)
            y = split(x, m, n).transpose(0, 2, 1, 3)
            self.check("pack", [x, self.floats(*y.shape), m, n], y)

    def test_partial_tiles(self):
        for rows, columns, m, n in ((7, 9, 3, 2), (1, 1, 4, 8), (5, 0, 2, 3), (131, 300, 16, 7)):
            x = self.floats(rows, columns)
            y = split(x, m, n, 9).transpose(2, 0, 3, 1)
            self.check("pack_padded", [x, self.floats(*y.shape), m, n, np.float32(9)], y)
            self.check("unpack", [y, self.floats(rows, columns), m, n], x)

    def test_permuted_round_trip(self):
        x = np.arange(120, dtype=np.int8).reshape(5, 3, 8)
        padded = np.pad(x, ((0, 1), (0, 0), (0, 0)), constant_values=-1)
        self.check("round_trip", [x], padded.reshape(3, 2, 3, 2, 4).transpose(2, 3, 0, 4, 1), x)

    def test_tiled_matmul(self):
        a, b = self.floats(7, 9), self.floats(9, 5)
        self.check("tiled_matmul", [a, b], a @ b)

    def test_shapes_are_checked(self):
        x = self.floats(6, 8)
        for shape, m, n, message in (
            ((2, 5, 3, 2), 3, 2, "packed dimension 1 of linalg.pack is 5, and must be 4"),
            ((2, 4, 4, 2), 3, 2, "packed dimension 2 of linalg.pack is 4, and must be 3"),
            ((2, 3, 3, 3), 3, 3, "partial tile in dimension 1 of linalg.pack is 2, and must be 0"),
            ((2, 4, 3, 2), -3, 2, "packed dimension 2 of linalg.pack"),
            ((2, 4, 0, 2), 0, 2, "division by zero"),
        ):
            self.check_fails("pack", [x, self.floats(*shape), m, n], message)
        too_few = self.floats(3, 2, 2, 3)
        self.check_fails("unpack", [too_few, x, 3, 2], "packed dimension 0 of linalg.unpack")
