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


class WideLoop(ProgramTest):
    """A scalar loop that shifts more values than a GPU's kernel has parameters."""

    on_gpu = True
    WIDTH = 520
    READ = range(0, WIDTH, 13)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        values = [f"%v{number}" for number in range(cls.WIDTH)]
        types = ", ".join(["index"] * cls.WIDTH)
        cls.build(f"""
func.func @shift(%n: index) -> tensor<{len(cls.READ)}xindex> {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:{cls.WIDTH} = scf.for %i = %c0 to %n step %c1
      iter_args({", ".join(f"{value} = %n" for value in values)}) -> ({types}) {{
    scf.yield {", ".join(values[1:])}, %i : {types}
  }}
  %t = tensor.from_elements {", ".join(f"%r#{number}" for number in cls.READ)}
      : tensor<{len(cls.READ)}xindex>
  return %t : tensor<{len(cls.READ)}xindex>
}}
func.func @only_asserts(%n: index) -> index {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {{
    %small = arith.cmpi slt, %sum, %c9 : index
    cf.assert %small, "the sum is large"
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  }}
  return %n : index
}}""")

    def test_only_results_that_are_read_get_buffers(self):
        for count in (0, 100, 600):
            values = ([count] * self.WIDTH + list(range(count)))[-self.WIDTH :]
            self.check("shift", [count], [values[number] for number in self.READ])
            self.assertEqual(self.optimised.counters["execute.allocations"], len(self.READ) + 1)

    def test_loop_without_a_used_result_still_asserts(self):
        self.check("only_asserts", [3], 3)
        self.check_fails("only_asserts", [9], "the sum is large")
