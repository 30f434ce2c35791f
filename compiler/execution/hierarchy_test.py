"""Paths against NumPy, broken references, and hierarchies and types that are deep or huge."""

import random
import re

import numpy as np
from hierarchy_model import Hierarchy
from programs import Program, ProgramTest, tool


def watch(program, function, inputs, names):
    files = {name: program.folder / f"watch{at}.npy" for at, name in enumerate(names)}
    flags = [word for name, file in files.items() for word in ("--watch", f"{name}=@{file}")]
    process = program.start(function, inputs, *flags)
    assert process.returncode == 0, process.stderr
    return {name: np.load(file) for name, file in files.items()}


class Watches(ProgramTest):
    source = "hierarchy.mlir"

    def check_watches(self, function, inputs, expected):
        for program in (self.plain, self.optimised):
            for name, actual in watch(program, function, inputs, expected).items():
                self.assertEqual(actual.shape, np.shape(expected[name]), name)
                np.testing.assert_allclose(actual, expected[name], 1e-5, 1e-6, err_msg=name)

    def test_nested_instances(self):
        x = self.floats(37)
        a = x + x * x
        b = a + a * a
        self.check("nested", [x], b + b * b)
        self.check_watches(
            "nested", [x], {"first": x * x, "second": a * a, "instance": a, "bare": b, "every": b}
        )

    def test_fields(self):
        x, count = self.floats(5), np.int32(9)
        self.check("fields", [x, count], -x, count)
        leaves = {"state.count": count, "state.rows.0": x, "state.rows.1": -x}
        self.check_watches("fields", [x, count], {**leaves, "last": -x, "results.1": count})

    def test_choice(self):
        x = np.float32([2, -3])
        for choice, expected in enumerate([x * x, -x, x + x * x]):
            self.check("choose", [x, np.int64(choice)], expected)
        for row in (x, -x):
            self.check_watches("choose", [row, np.int64(1)], {"chosen": -x})
        process = self.optimised.start("choose", [x, np.int64(0)], "--watch", "chosen")
        self.assertIn("never reached path 'chosen'", process.stderr)
        for choice in (-1, 3):
            self.check_fails(
                "choose", [x, np.int64(choice)], "choice of an instance is not below 3"
            )

    def test_only_a_bind_runs_a_bound_instance(self):
        self.check("monitored", [np.True_, np.False_], True)
        self.check_fails("monitored", [np.False_, np.True_], "the monitor objects")

    def test_scalar_in_a_loop(self):
        self.check_watches("counter", [np.int64(5)], {"sum": 6})


class Generated(ProgramTest):
    def write(self, lines):
        path = self.folder / "generated.mlir"
        path.write_text("\n".join(lines))
        return path

    def verify(self, lines, *flags):
        return tool("irfarm-compile", self.write(lines), "--stop-after", "verify", *flags)

    def inline(self, lines):
        process = tool("irfarm-opt", self.write(lines), "--inline-instances", "--verify-inner-refs")
        self.assertEqual(process.returncode, 0, process.stderr)
        return process.stdout

    def test_paths_see_the_same_values_before_and_after_inlining(self):
        x = np.int32([1, -7])
        for seed in range(12):
            model = Hierarchy(random.Random(seed))
            result, seen = model.run(x)
            for text in ("\n".join(model.lines()), self.inline(model.lines())):
                with self.subTest(seed=seed):
                    program = Program(self.folder, text, ["-O0"])
                    np.testing.assert_equal(program.call("main", [x], 1)[0], result)
                    np.testing.assert_equal(watch(program, "main", [x], seen), seen)

    @staticmethod
    def break_reference(rng, lines, kind):
        """Returns the number of the line that it changed."""
        at = rng.choice([at for at, line in enumerate(lines) if f"irf.{kind} " in line])
        found = rng.choice(list(re.finditer(r"(@main|@M\d+)(::@\w+)?", lines[at])))
        module, label = found[1], found[2] or ""
        wrong = [f"@gone{label}", f"@function{label}"]
        if label:
            wrong.append(f"{module}::@gone")
        if kind == "path" and lines[at][: found.start()].endswith(", "):
            wrong.append("@main::@in")
        if kind == "probe" and module != "@main":
            wrong.append("@main::@in")
        lines[at] = lines[at][: found.start()] + rng.choice(wrong) + lines[at][found.end() :]
        return at + 1

    def test_a_broken_reference_is_always_reported(self):
        for seed in range(40):
            rng = random.Random(seed)
            lines = list(Hierarchy(rng).lines())
            self.assertEqual(self.verify(lines, "--threads", 4).returncode, 0, seed)
            kind = ("path", "probe", "instance", "path", "verbatim")[seed % 5]
            line = self.break_reference(rng, lines, kind)
            serial = self.verify(lines)
            self.assertRegex(serial.stderr, rf"^\S+:{line}:\d+: error: 'irf.{kind}' names", seed)
            for flags in ([], ["--legacy", "verifier"]):
                parallel = self.verify(lines, "--threads", 4, *flags)
                self.assertEqual((parallel.returncode, parallel.stderr), (1, serial.stderr), seed)

    def test_many_errors_keep_their_order(self):
        faults = {
            "MLIR's verifier": "%b = arith.addi %b, %x : i32",
            "tables": "%b = irf.wire sym @a %x : i32",
            "references": "%b = irf.probe @Gone::@a : i32",
        }
        for stage, fault in faults.items():
            # Early modules take longest, so threads finish out of order.
            lines = [
                f"irf.module @M{at}(%x: i32) {{\n%a = irf.wire sym @a %x : i32\n"
                + "".join(f"%p{n} = irf.probe @M{at}::@a : i32\n" for n in range(2000 >> at))
                + f"{fault}\nirf.output }}"
                for at in range(40)
            ]
            serial = self.verify(lines).stderr
            self.assertEqual(serial.count("error:"), 40, stage)
            for threads in (2, 4, 16):
                self.assertEqual(self.verify(lines, "--threads", threads).stderr, serial, stage)

    @staticmethod
    def chain(depth, body):
        """`body` maps the next module's name to ops that define %r."""
        for at in range(depth + 1):
            yield f"irf.module {'private ' if at else ''}@M{at}(%x: i32, %c: i1) -> i32 {{"
            yield "%w = irf.wire sym @w %x : i32"
            yield body(f"@M{at + 1}") if at < depth else "%r = arith.addi %w, %w : i32"
            yield "irf.output %r : i32 }"

    @staticmethod
    def instance(result, label, module, source="%w"):
        return f"{result} = irf.instance sym @{label} {module}({source}, %c) : (i32, i1) -> i32\n"

    @staticmethod
    def path_down(depth):
        hops = "".join(f"@M{at}::@next, " for at in range(depth))
        return f"irf.path @p [{hops}@M{depth}::@w]"

    def test_a_long_chain_needs_no_recursion_and_no_long_names(self):
        depth = 100_000
        chain = self.chain(depth, lambda module: self.instance("%r", "next", module))
        text = self.inline([*chain, self.path_down(depth)])
        self.assertEqual(text.count("irf.module"), 1)
        self.assertLess(max(map(len, text.splitlines())), 80)

    def test_inlining_stays_inside_the_nesting_limit(self):
        def guarded(module):
            call = self.instance("%t", "next", module)
            otherwise = "else { scf.yield %x : i32 }"
            return f"%r = scf.if %c -> i32 {{ {call} scf.yield %t : i32 }} {otherwise}"

        program = Program(
            self.folder, self.inline([*self.chain(600, guarded), self.path_down(600)])
        )
        self.assertEqual(watch(program, "M0", [np.int32(5), np.True_], ["p"]), {"p": 5})

    def test_a_doubling_tree_is_not_expanded(self):
        def both(module):
            return self.instance("%t", "next", module) + self.instance("%r", "other", module, "%t")

        everywhere = [
            f"irf.path @{label}{at} [@M{at}::@{label}, @M{at + 1}::@w]"
            for at in range(60)
            for label in ("next", "other")
        ]
        for paths in ([], [self.path_down(60)], everywhere):
            text = self.inline([*self.chain(60, both), *paths])
            self.assertLess(text.count("irf.wire sym"), 300)

    def test_expansion_has_a_limit(self):
        count = 1200
        lines = [
            "irf.module private @Big(%x: i32 {irf.sym = #irf.sym<@in>}) {",
            *(f"%v{at} = arith.addi %x, %x : i32" for at in range(count)),
            "irf.output }",
            "irf.module @main(%x: i32) {",
            *(f"irf.instance sym @i{at} @Big(%x) : (i32) -> ()" for at in range(count)),
            "irf.output }",
            *(f"irf.path @p{at} [@main::@i{at}, @Big::@in]" for at in range(count)),
        ]
        process = tool("irfarm-compile", self.write(lines), "--stop-after", "deabstract")
        self.assertRegex(
            process.stderr, r"error: paths expand the program by \d+ ops, past the limit"
        )

    def test_huge_types_are_refused_at_once(self):
        def refuses(levels, wrap, result="i32"):
            aliases = (f"!t{at + 1} = {wrap.replace('T', f'!t{at}')}" for at in range(levels))
            function = f"func.func private @f(%x: !t{levels}, %y: i32) -> {result} {{"
            process = self.verify(["!t0 = i32", *aliases, function, "return %y : i32 }"])
            self.assertEqual(process.returncode, 1 if process.stderr else 0)
            return "past the limits of 1048576 fields and 256 levels" in process.stderr

        self.assertFalse(refuses(256, "tuple<T>"))
        self.assertTrue(refuses(257, "tuple<T>"))
        self.assertFalse(refuses(19, "tuple<T, T>"))
        self.assertTrue(refuses(20, "tuple<T, T>"))
        self.assertTrue(refuses(4000, "!irf.slot<T>"))
        self.assertTrue(refuses(21, "(T) -> T"))
        self.assertTrue(refuses(19, "tensor<2x!irf.struct<a: T, b: T>>"))
        # MLIR's verifier would print the type, to say that the result differs.
        self.assertTrue(refuses(21, "tuple<T, T>", result="!t21"))
