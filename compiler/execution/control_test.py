"""Control flow that carries tensors, and the memory that it uses."""

import numpy as np
from programs import ProgramTest


class Control(ProgramTest):
    source = "control.mlir"
    on_gpu = True

    def test_loop_swaps_its_arguments_in_flat_memory(self):
        a, b = self.floats(31), self.floats(31)
        for count in (0, 1, 2, 3, 1001):
            x, y = a, b
            for _ in range(count):
                x, y = y, a - x
            self.check("swap_loop", [a, b, count, 1], x, y)
            self.assertLessEqual(self.optimised.counters["execute.peak_bytes"], 4 * a.nbytes)
        self.check_fails("swap_loop", [a, b, 1, 0], "step of scf.for is not positive")

    def test_conditional_update_copies_nothing(self):
        indices = np.arange(101)
        self.check("mark_even", [np.full(101, -1)], np.where(indices % 2, -1, indices))
        self.assertEqual(self.optimised.counters["execute.copied_bytes"], 0)

    def test_while_changes_the_shape(self):
        a = self.floats(3)
        self.check("grow", [a, 0], a, np.int32(0))
        self.check("grow", [a, 20], np.tile(a, 8), np.int32(3))

    def test_switch_and_select(self):
        a, b = self.floats(2), self.floats(5)
        for which, flag, expected in ((-1, True, b), (4, True, a), (4, False, b), (0, True, -a)):
            self.check("choose", [which, flag, a, b], expected)

    def test_irreducible_branches_in_flat_memory(self):
        a = self.floats(7)
        for count in (0, 1, 100):
            for start in (True, False):
                x = (a if start else -a) + a
                for _ in range(count):
                    x = a - x
                self.check("irreducible", [a, np.int32(count), start], x)
                self.assertLessEqual(self.optimised.counters["execute.peak_bytes"], 3 * a.nbytes)

    def test_recursion(self):
        a = self.floats(5)
        self.check("power", [a, 5], a**5)
        self.check_fails("power", [a, 0], "@power nest deeper than the limit")

    def test_scalar_loop_is_one_dispatch(self):
        a = self.floats(257)
        self.check("scalar_loop", [a, 257], a.sum())
        self.assertEqual(self.optimised.counters["execute.dispatches"], 1)
        self.check_fails("scalar_loop", [a, 258], "out of range")
        self.check_fails("scalar_loop", [a, -1], "the count is negative")
