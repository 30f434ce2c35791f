"""Tensors die in the right place across wide switches and long chains of branches."""

import numpy as np
from programs import Program, ProgramTest, tool

V = "tensor<64xi32>"
START = np.arange(64, dtype=np.int32)


def versions(count):
    """%xN is %a with N + 100 as its first element."""
    return "%z = arith.constant 0 : index\n" + "".join(
        f"%e{n} = arith.constant {n + 100} : i32\n%x{n} = tensor.insert %e{n} into %a[%z] : {V}\n"
        for n in range(count)
    )


def version(n):
    return np.concatenate([[n + 100], START[1:]])


def diamonds(count):
    return "".join(
        f'cf.cond_br %c, ^side{n}, ^join{n}\n^side{n}:\ncf.assert %c, "c"\n'
        f"cf.br ^join{n}\n^join{n}:\n"
        for n in range(count)
    )


class Lifetimes(ProgramTest):
    def scheduled(self, text):
        (self.folder / "case.mlir").write_text(text)
        process = tool("irfarm-opt", self.folder / "case.mlir", "--schedule")
        self.assertEqual(process.returncode, 0, process.stderr)
        return process.stdout

    def test_each_case_of_a_switch_keeps_its_operands(self):
        text = f"""func.func @main(%a: {V}, %i: i32) -> {V} {{
{versions(4)}cf.switch %i : i32, [default: ^one(%x0 : {V}), 1: ^two(%e3, %x1 : i32, {V}),
  2: ^none, 3: ^one(%x2 : {V}), 4: ^two(%e1, %x0 : i32, {V})]
^none:
  return %x1 : {V}
^one(%r: {V}):
  return %r : {V}
^two(%e: i32, %s: {V}):
  %t = tensor.insert %e into %s[%z] : {V}
  return %t : {V}
}}"""
        program = Program(self.folder, text, ["-O0"])
        for case, expected in enumerate((0, 3, 1, 2, 1)):
            (actual,) = program.call("main", [START, np.int32(case)], 1)
            np.testing.assert_array_equal(actual, version(expected))

    def test_a_wide_switch_borrows(self):
        arms = "".join(f"case {n} {{ scf.yield %x{n} : {V} }}\n" for n in range(1, 40))
        text = f"""func.func @main(%a: {V}, %i: index) -> {V} {{
{versions(40)}%r = scf.index_switch %i -> {V}
{arms}default {{ scf.yield %x0 : {V} }}
return %r : {V}
}}"""
        self.assertEqual(self.scheduled(text).count("irf.release"), 40)
        program = Program(self.folder, text, ["-O0"])
        for case in (0, 1, 39):
            np.testing.assert_array_equal(program.call("main", [START, case], 1)[0], version(case))

    def test_a_tensor_is_updated_in_place_after_many_branches(self):
        text = f"""func.func @main(%a: {V}, %c: i1) -> {V} {{
{diamonds(200)}{versions(1)}return %x0 : {V}
}}"""
        self.assertNotIn("irf.share", self.scheduled(text))
        (actual,) = Program(self.folder, text, ["-O0"]).call("main", [START, True], 1)
        np.testing.assert_array_equal(actual, version(0))

    def test_tensors_beyond_the_allowance_are_kept(self):
        reads = "".join(f"%r{n} = tensor.extract %x{n}[%z] : {V}\n" for n in range(600))
        text = f"""func.func @main(%a: {V}, %c: i1) -> {V} {{
{versions(600)}{diamonds(600)}{reads}return %x599 : {V}
}}"""
        self.assertIn(self.scheduled(text).count("irf.release"), range(200, 500))
