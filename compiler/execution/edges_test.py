"""Corners where upstream's lowerings are wrong, or where a fault must stop a kernel."""

import numpy as np
from programs import ProgramTest


class Edges(ProgramTest):
    source = "edges.mlir"
    on_gpu = True

    def test_clamp(self):
        x = np.float32([-1, 0.5, 7, np.nan])
        self.check("clamp", [x, np.zeros_like(x), np.full_like(x, 6)], np.clip(x, 0, 6))

    def test_switch_compares_all_bits(self):
        self.check("wide_switch", [[1, 2**32, 2**32 + 1, 0]], [10, 20, 2**32 + 1, 0])

    def test_extended_arithmetic_on_index(self):
        self.check("on_index", [-1, np.float32(2), 5], -2, True, -2, np.float32(32))

    def test_fault_ends_a_loop(self):
        x = np.int32([4, 5, 6])
        self.check("search", [x, np.int32(6)], 2)
        self.check_fails("search", [x, np.int32(9)], "out of range")

    def test_assertion_runs_though_its_op_is_unused(self):
        true, mixed = np.array([True, True]), np.array([True, False])
        self.check("unused_assertions", [true, true], true)
        self.check_fails("unused_assertions", [mixed, true], r"mlir:\d+:\d+: .*x is false")
        self.check_fails("unused_assertions", [true, mixed], "y is false")

    def test_loop_counters_do_not_wrap(self):
        zero = np.int32(0)
        for function in ("kernel_loop", "host_loop"):
            for bounds in ((0, 127, 2), (-128, 127, 1), (-128, 127, 127), (5, 5, 3), (9, -9, 2)):
                self.check(function, [*np.int8(bounds), zero], np.int32(sum(range(*bounds))))
            for step in (0, -1):
                self.check_fails(function, [*np.int8([0, 5, step]), zero], "step .* not positive")

    def test_empty_reduction_touches_nothing(self):
        out = self.floats(3)
        self.check("spread_sums", [self.floats(10**7, 0), out], out)
        self.check("spread_sums", [np.ones((2, 4), np.float32), out], out + np.float32([4, 0, 4]))

    def test_map_with_a_remainder(self):
        x = self.floats(3)
        self.check("even_neighbour", [x, self.floats(4)], x[[0, 0, 2, 2]])
        self.check_fails("even_neighbour", [x, self.floats(5)], "out of range")

    def test_folding_keeps_the_index_check(self):
        self.check("constant_element", [1], np.float32(1))
        self.check_fails("constant_element", [2], "out of range")

    def test_division_by_zero_has_a_place(self):
        self.check_fails("divide", np.int32([1, 0]), r"mlir:\d+:\d+: integer division by zero")

    def test_zero_to_a_negative_power(self):
        base, exponent = np.int32([[0, 0, 3, 1, -1, -1, 2], [0, 5, 4, -2, -3, -4, -1]])
        self.check("power", [base, exponent], np.int32(np.float_power(base, exponent)))
        self.check("power_of_zero", [0], 1)
        message = r"mlir:\d+:\d+: .*zero to a negative power"
        self.check_fails("power", [base, -exponent], message)
        self.check_fails("power_of_zero", [-1], message)
        self.check_fails("constant_power", [], message)

    def test_a_gather_checks_its_extent(self):
        self.check_fails(
            "gather", [self.floats(2)], "all_gather: .* of its result is 2, and must be 4"
        )

    def test_bad_watches_are_refused_before_the_call(self):
        for watch, message in (
            ("pai", "no path 'pai'; the module has pair.first, pair.second"),
            (f"pair=@{self.folder}/pair.npy", "path 'pair' has 2 fields"),
        ):
            process = self.plain.start("gather", [self.floats(2)], "--watch", watch)
            self.assertEqual((process.returncode, process.stdout), (2, ""))
            self.assertIn(message, process.stderr)
