"""Deabstraction changes no answer, leaves no slot that does not escape, and keeps to its limits."""

import random

import numpy as np
from deabstract_programs import Generator
from programs import Program, ProgramTest, tool

MODES = {
    "on": ["--deabstraction", "on"],
    "off": ["--deabstraction", "off"],
    "legacy": ["--legacy", "deabstraction"],
}
SLOT = "!irf.slot<i32>"
INCREMENT = f"""
  %old = irf.load %s : {SLOT}
  %one = arith.constant 1 : i32
  %new = arith.addi %old, %one : i32
  irf.store %new, %s : {SLOT}
"""
NEXT = """!f = (i32) -> i32
func.func private @next(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %y = arith.addi %x, %one : i32
  return %y : i32
}"""


def call(number):
    return f"func.call @f{number}(%s, %c) : ({SLOT}, i1) -> ()\n"


def counting(*bodies):
    """A program whose `@main` passes a slot to the last of the functions with these bodies."""
    text = "".join(
        f"func.func private @f{number}(%s: {SLOT}, %c: i1) {{\n{body}return\n}}\n"
        for number, body in enumerate(bodies)
    )
    return f"""{text}func.func @main(%x: i32, %c: i1) -> i32 {{
      %s = irf.slot : {SLOT}
      irf.store %x, %s : {SLOT}
      {call(len(bodies) - 1)}
      %r = irf.load %s : {SLOT}
      return %r : i32
    }}"""


class RandomPrograms(ProgramTest):
    def survivors(self, seed, escapes):
        generator = Generator(random.Random(seed), escapes)
        for _ in range(6):
            generator.add_callee()
        functions = {f"f{n}": generator.add_public(f"f{n}") for n in range(4)}
        programs = {
            mode: Program(self.folder, generator.text(), ["-O0", *flags])
            for mode, flags in MODES.items()
        }
        for name, evaluate in 2 * list(functions.items()):
            x, t = self.rng.integers(999, dtype=np.int32), self.rng.integers(9, size=2, dtype="i4")
            with np.errstate(over="ignore"):
                expected = [leaf.tolist() for leaf in evaluate(x, t)]
            for mode, program in programs.items():
                actual = [leaf.tolist() for leaf in program.call(name, [x, t], len(expected))]
                self.assertEqual(actual, expected, f"seed {seed}, @{name}, {mode}")
        return {mode: p.counters["deabstract.surviving_slots"] for mode, p in programs.items()}

    def test_no_slot_is_left(self):
        for seed in range(6):
            slots = self.survivors(seed, escapes=False)
            self.assertEqual(slots["on"], 0, seed)
            self.assertGreater(slots["legacy"], 0, seed)

    def test_escaping_slots_still_work(self):
        for seed in range(10, 13):
            slots = self.survivors(seed, escapes=True)
            self.assertTrue(0 < slots["on"] < slots["legacy"], (seed, slots))


class Limits(ProgramTest):
    def compile(self, text, *flags):
        source = self.folder / "limit.mlir"
        source.write_text(text)
        return tool("irfarm-compile", source, "-o", self.folder / "limit.irm", *flags)

    def check_count(self, text, count, slots):
        program = Program(self.folder, text)
        self.assertEqual(program.call("main", [np.int32(0), True], 1)[0], count)
        self.assertEqual(program.counters["deabstract.surviving_slots"], slots)

    def check_remark(self, text, remark):
        process = self.compile(text, "--stop-after", "deabstract")
        self.assertEqual(process.returncode, 0, process.stderr)
        self.assertRegex(process.stderr, r"limit.mlir:\d+:\d+: remark: " + remark)

    def test_a_large_callee_that_takes_a_slot_is_inlined(self):
        self.check_count(counting(INCREMENT, call(0) * 200, call(1) * 3), 600, slots=0)

    def test_a_large_callee_that_takes_a_memref_is_inlined(self):
        text = counting(INCREMENT, call(0) * 200, call(1) * 3).replace(SLOT, "memref<i32>")
        text = text.replace("irf.slot", "memref.alloca()").replace("irf.", "memref.")
        self.check_count(text.replace("%s :", "%s[] :"), 600, slots=0)

    def test_a_large_callee_that_takes_a_function_is_inlined(self):
        steps = "".join(f"%x{n + 1} = call_indirect %f(%x{n}) : !f\n" for n in range(300))
        text = f"""{NEXT}
        func.func private @repeat(%f: !f, %x0: i32) -> i32 {{
          {steps}
          return %x300 : i32
        }}
        func.func @main(%x: i32, %c: i1) -> i32 {{
          %f = constant @next : !f
          %y = call @repeat(%f, %x) : (!f, i32) -> i32
          %z = call @repeat(%f, %y) : (!f, i32) -> i32
          return %z : i32
        }}"""
        self.check_count(text, 600, slots=0)
        process = self.compile(text, *MODES["off"])
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, r"mlir:\d+:\d+: error: .* 'func.call_indirect'")

    def test_a_function_that_is_chosen_at_run_time_is_refused(self):
        process = self.compile(f"""{NEXT}
        func.func @main(%x: i32, %c: i1) -> i32 {{
          %f = constant @next : !f
          %g = constant @last : !f
          %chosen = arith.select %c, %f, %g : !f
          %y = call_indirect %chosen(%x) : !f
          return %y : i32
        }}
        func.func private @last(%x: i32) -> i32 {{ return %x : i32 }}""")
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, r"mlir:\d+:\d+: error: cannot compile 'func.constant'")

    def test_a_wide_store_or_copy_writes_what_is_read_before_the_next(self):
        width = 6000  # Its square is past the limit on split fields.
        start = [f"!t = tuple<{', '.join(['i32'] * width)}>\n!s = !irf.slot<!t>"]
        start.append("func.func @main(%x0: i32, %c: i1) -> i32 {\n%s = irf.slot : !s")
        for name, value in ("even", 1), ("odd", 3):
            start.append(f"%c{value} = arith.constant {value} : i32")
            start.append(f"%{name} = irf.pack ({', '.join([f'%c{value}'] * width)}) : !t")
            start.append(f"%{name}s = irf.slot : !s\nirf.store %{name}, %{name}s : !s")
        for write in (
            "irf.store %{0}, %s : !s",
            "irf.copy %{0}s to %s : !s",
            "cf.cond_br %c, ^a{1}, ^a{1}\n^a{1}:\nirf.store %{0}, %s : !s\ncf.br ^b{1}\n^b{1}:",
        ):
            lines = [
                f"""{write.format("odd" if n % 2 else "even", n)}
                %f{n} = irf.field %s[{n}] : !s -> {SLOT}
                %v{n} = irf.load %f{n} : {SLOT}
                %x{n + 1} = arith.addi %x{n}, %v{n} : i32"""
                for n in range(width)
            ]
            text = "\n".join(start + lines) + f"\nreturn %x{width} : i32\n}}"
            self.check_count(text, 2 * width, slots=0)

    def test_a_long_chain_of_callees_with_blocks_does_not_nest(self):
        link = "cf.cond_br %c, ^go, ^end\n^go:\n{}" + INCREMENT + "cf.br ^end\n^end:\n"
        chain = counting(INCREMENT, *(link.format(call(n)) for n in range(2000)))
        self.check_count(chain, 2001, slots=0)

    def test_a_doubling_tree_is_cut_off(self):
        tree = counting(INCREMENT, *(call(n) * 2 for n in range(15)))
        self.check_remark(tree, r"@f14 is not inlined: .* expand to \d+ ops, .* limit is 65536")
        self.check_count(tree, 2**15, slots=1)

    def test_growth_is_limited(self):
        wide = counting(INCREMENT, call(0) * 1000, call(1) * 1000)
        self.check_remark(wide, r"@f1 is not inlined: .* grow by \d+ ops, .* limit is 4194304")

    def test_nesting_is_limited(self):
        chain = counting(INCREMENT, *(f"scf.if %c {{\n{call(n)}}}\n" for n in range(300)))
        self.check_remark(chain, r"@f44 is not inlined: .* nest 257 deep, and the limit is 256")
        self.check_count(chain, 1, slots=1)

    def test_remarks_are_counted_past_their_limit(self):
        text = counting(*(call(n) + call(max(n - 1, 0)) for n in range(25)))
        self.check_remark(text, "5 more functions or calls are not inlined, past the limit of 20")

    def test_escapes_are_counted_past_their_limit(self):
        body = "".join(
            f"%a{n} = irf.slot : {SLOT}\n%b{n} = arith.select %c, %a{n}, %s : {SLOT}\n"
            for n in range(22)
        )
        self.check_remark(counting(body), "3 more slots stay in memory, past the limit of 20")

    def test_a_wide_struct_prints_once(self):
        width = 2000
        lines = [f"!s = !irf.slot<!irf.struct<{', '.join(f'f{n}: i32' for n in range(width))}>>"]
        lines.append("func.func @f(%s: !s, %x: i32) {")
        for n in range(width):
            lines.append(f"%f{n} = irf.field %s[{n}] : !s -> {SLOT}\nirf.store %x, %f{n} : {SLOT}")
        source = self.folder / "wide.mlir"
        source.write_text("\n".join(lines) + "\nreturn\n}")
        printed = tool("irfarm-opt", source, "--deabstract").stdout
        self.assertEqual((printed.count("irf.store"), printed.count("f1999:")), (width, 1))

    def test_a_surviving_slot_checks_its_reads(self):
        text = counting(INCREMENT).replace(f"irf.store %x, %s : {SLOT}", "")
        process = Program(self.folder, text, MODES["off"]).start("main", [np.int32(0), True])
        self.assertEqual(process.returncode, 1)
        self.assertIn("reads an uninitialised slot", process.stderr)

    def test_a_slot_that_a_kernel_writes_is_refused(self):
        body = f"""%t = tensor.generate {{
          ^bb0(%i: index):
            {INCREMENT}
            tensor.yield %new : i32
          }} : tensor<4xi32>
          %zero = arith.constant 0 : index
          %first = tensor.extract %t[%zero] : tensor<4xi32>
          irf.store %first, %s : {SLOT}
        """
        process = self.compile(counting(body))
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, "error: cannot compile 'irf.load'")

    def test_a_memref_compiles_only_if_it_is_promoted(self):
        text = """func.func @main(%x: i32) -> i32 {
          %m = memref.alloca() : memref<i32>
          memref.store %x, %m[] : memref<i32>
          %r = memref.load %m[] : memref<i32>
          return %r : i32
        }"""
        self.assertEqual(Program(self.folder, text).call("main", [np.int32(5)], 1), [5])
        process = self.compile(text, *MODES["off"])
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stderr, "error: cannot compile 'memref.alloca'")
