"""The command lines: metrics, determinism, long inputs, and each kind of bad input."""

import json
import subprocess

import numpy as np
from programs import BIN, HERE, Program, ProgramTest, tool

NEGATE = """
func.func @main(%a: tensor<?x3xf32>, %k: i32) -> (tensor<?x3xf32>, i32) {
  %r = arith.negf %a : tensor<?x3xf32>
  return %r, %k : tensor<?x3xf32>, i32
}
"""
EXP_OF_INTEGERS = """
func.func @main(%a: tensor<2xi32>) {
  linalg.elementwise kind=#linalg.elementwise_kind<exp>
      ins(%a: tensor<2xi32>) outs(%a: tensor<2xi32>) -> tensor<2xi32>
  return
}
"""
VOUCHED_FOR = """
func.func @main(%a: tensor<3xi32>, %k: index) -> tensor<3xi32> {
  %r = tensor.generate {
  ^bb0(%i: index):
    %j = arith.muli %i, %k : index
    %v = tensor.extract %a[%j] {irf.in_bounds} : tensor<3xi32>
    tensor.yield %v : i32
  } : tensor<3xi32>
  return %r : tensor<3xi32>
}
"""
K = np.int32(7)


class Tools(ProgramTest):
    def setUp(self):
        super().setUp()
        self.program = Program(self.folder, NEGATE)
        self.x = np.arange(6, dtype=np.float32).reshape(2, 3)

    def check_refused(self, process, message, status=2):
        self.assertEqual(process.returncode, status, process.stderr)
        self.assertRegex(process.stderr, message)

    def test_help_has_an_example(self):
        for name in ("irfarm-compile", "irfarm-opt", "irfarm-run"):
            self.assertIn(f"Example:\n  {name} ", tool(name, "--help").stdout)

    def test_phases(self):
        phases = ["parse", "verify", "deabstract", "dispatch", "schedule", "codegen", "link"]
        self.assertEqual(self.program.phases, phases)
        self.assertEqual(
            self.program.counters["link.module_bytes"], self.program.module.stat().st_size
        )
        self.program.call("main", [self.x, K], 2)
        self.assertEqual(self.program.phases, ["load", "submit", "execute", "teardown"])

        stopped = Program(self.folder, NEGATE, ["--stop-after", "deabstract"])
        self.assertFalse(stopped.module.exists())
        self.assertEqual(stopped.phases, phases[:3])
        for phase in json.loads(stopped.metrics.read_text())["phases"]:
            self.assertEqual(set(phase), {"name", "cpu_s", "wall_s"})

    def test_module_does_not_depend_on_threads_or_folder(self):
        text = (HERE / "models.mlir").read_text() + (HERE / "tensors.mlir").read_text()
        one, three = (Program(self.folder, text, ["--threads", n]) for n in (1, 3))
        self.assertEqual(one.module.read_bytes(), three.module.read_bytes())

    def test_long_chain_of_calls(self):
        count, vector = 20000, "tensor<2xi32>"
        text = "".join(
            f"func.func {'private' if n else ''} @f{n}(%a: {vector}, %b: {vector}) -> {vector} {{\n"
            f"  %s = arith.addi %a, %b : {vector}\n"
            + (f"  %r = call @f{n + 1}(%s, %b) : ({vector}, {vector}) -> {vector}\n" * (n < count))
            + f"  return {'%r' if n < count else '%s'} : {vector}\n}}\n"
            for n in range(count + 1)
        )
        program = Program(self.folder, text)
        (result,) = program.call("f0", [np.int32([0, 5]), np.int32([1, 2])], 1)
        self.assertEqual(list(result), [count + 1, 2 * count + 7])
        self.assertLessEqual(program.counters["dispatch.kernels"], 2)

    def test_long_chain_of_branches(self):
        count, vector = 5000, "tensor<?xi32>"
        diamonds = "".join(
            f"^head{n}(%x{n}: {vector}):\n"
            f"  cf.cond_br %c, ^add{n}, ^head{n + 1}(%x{n} : {vector})\n"
            f"^add{n}:\n"
            f"  %y{n} = arith.addi %x{n}, %a : {vector}\n"
            f"  cf.br ^head{n + 1}(%y{n} : {vector})\n"
            for n in range(count)
        )
        program = Program(
            self.folder,
            f"func.func @main(%a: {vector}, %c: i1) -> {vector} {{\n"
            f"  cf.br ^head0(%a : {vector})\n{diamonds}"
            f"^head{count}(%r: {vector}):\n  return %r : {vector}\n}}\n",
        )
        a = np.int32([1, -2])
        for taken in (False, True):
            (result,) = program.call("main", [a, taken], 1)
            np.testing.assert_array_equal(result, a * (1 + taken * count))
            self.assertLessEqual(program.counters["execute.peak_bytes"], 3 * a.nbytes)

    def test_prints_results(self):
        self.assertEqual(
            self.program.start("main", [self.x + 1, K]).stdout,
            "tensor<2x3xf32> = [[-1, -2, -3], [-4, -5, -6]]\ni32 = 7\n",
        )

    def test_a_failed_print_is_an_error(self):
        program = Program(self.folder, "func.func @main(%k: i32) -> i32 { return %k : i32 }")
        np.save(program.folder / "k.npy", K)
        command = [BIN / "irfarm-run", program.module, "--input", program.folder / "k.npy"]
        with open("/dev/full", "w") as full:
            process = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
        self.check_refused(process, "cannot print the results")

    def test_output_goes_through_a_link(self):
        link, target = self.program.folder / "link.irm", self.program.folder / "target.irm"
        link.symlink_to(target)
        tool("irfarm-compile", self.program.source, "-o", link)
        self.assertEqual(target.read_bytes(), self.program.module.read_bytes())

    def test_reads_any_layout(self):
        for x in (np.asfortranarray(self.x), self.x.astype(">f4")):
            np.testing.assert_array_equal(self.program.call("main", [x, K], 2)[0], -self.x)

    def test_compiler_refuses_bad_usage(self):
        source, output = self.program.source, self.folder / "out.irm"
        for arguments, message in (
            ([source], "-o is required"),
            ([source, "-o", output, "--target", "tpu"], "unknown target 'tpu'.*host, cuda, simt"),
            ([source, "-o", output, "--legacy", "slow"], "unknown algorithm 'slow'"),
            ([source, "-o", output, "--stop-after", "lunch"], "lunch not in"),
            ([source, "-o", output, "-O4"], "-O"),
            ([self.folder / "absent.mlir", "-o", output], "cannot read .*absent.mlir"),
            ([source, "-o", self.folder / "absent/out.irm"], "cannot write .*out.irm"),
        ):
            self.check_refused(tool("irfarm-compile", *arguments), message)
        self.assertFalse(output.exists())

    def test_a_leading_zero_is_not_octal(self):
        program = Program(self.folder, NEGATE, ["--threads", "08"])
        flags = ["--replicas", "010", "--output", self.folder / "r{replica}.npy"]
        process = program.start("main", [self.x, K], *flags, "--output", self.folder / "k.npy")
        self.assertEqual(process.returncode, 0, process.stderr)
        self.assertEqual(len(list(self.folder.glob("r?.npy"))), 10)

    def test_the_input_cannot_switch_a_bounds_check_off(self):
        process = Program(self.folder, VOUCHED_FOR).start("main", [np.zeros(3, "i4"), 10**11])
        self.check_refused(process, "an index is out of range", 1)

    def test_compiler_reports_errors_with_their_place(self):
        source = self.program.source
        for text, message in (
            (NEGATE.replace("negf", "nope"), "program.mlir:3:8: error: .*arith.nope"),
            (NEGATE.replace("%r, %k : tensor<?x3xf32>, i32", ""), "program.mlir:4:3: error: "),
            (EXP_OF_INTEGERS, "(?s)error: .*program.mlir.*linalg.elementwise"),
        ):
            source.write_text(text)
            self.check_refused(
                tool("irfarm-compile", source, "-o", self.program.module), message, 1
            )

    def test_both_tools_refuse_deep_nesting_before_parsing(self):
        def chain(name, first, link, levels):
            links = (f"{name}{n + 1} = {link.replace('X', f'{name}{n}')}" for n in range(levels))
            return "\n".join([f"{name}0 = {first}", *links, ""])

        mistyped = "func.func @f(%a: !t100) -> i32 { return %a : i32 }"
        for text, message in (
            ("module {\n" * 100000, ":257:8: error: nesting .* limit of 256"),
            (chain("#l", "loc(unknown)", 'loc("n"(X))', 5000), "error: an alias .* 4096 levels"),
            (chain("!t", "i32", "tuple<X, X>", 100) + mistyped, "error: an alias .* bytes"),
        ):
            self.program.source.write_text(text)
            for name in ("irfarm-compile", "irfarm-opt"):
                process = tool(name, self.program.source, "-o", self.program.module)
                self.check_refused(process, message, 1)

    def test_runtime_refuses_bad_arguments(self):
        start = self.program.start
        self.check_refused(start("other", []), "no public function 'other'; the module has main")
        self.check_refused(start("main", [self.x]), r"needs 2 --input \(tensor<\?x3xf32>, i32\)")
        self.check_refused(start("main", [self.x, K], "--output", "@r.npy"), "needs 2 --output")
        self.check_refused(start("main", [self.x, K], "--legacy", "x"), "unknown algorithm 'x'")
        self.check_refused(start("main", [self.x.T, K]), "in0.npy.* holds a tensor<3x2xf32>")
        self.check_refused(start("main", [self.x, 7]), "in1.npy.* tensor<i64>.* takes i32")
        self.check_refused(start("main", [self.x.astype("c8"), K]), "dtype '<c8'")

    def test_runtime_refuses_bad_modules(self):
        good = self.program.module.read_bytes()
        for contents, message in (
            (good[:-100], "truncated"),
            (NEGATE.encode(), "not an irfarm module"),
            (good[:4] + b"\x63" + good[5:], "format version 99"),
            (good[:-1] + bytes([good[-1] ^ 1]), "damaged"),
        ):
            self.program.module.write_bytes(contents)
            self.check_refused(self.program.start("main", [self.x, K]), f"program.irm: .*{message}")
        self.program.module.unlink()
        self.program.module.symlink_to("/dev/zero")
        self.check_refused(self.program.start("main", [self.x, K]), "not an irfarm module")
