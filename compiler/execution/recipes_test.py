"""The part of configs/models/ that needs no exporter."""

import contextlib
import io
import os
import sys
import tomllib
from unittest import mock

import numpy as np
from programs import HERE, Program, ProgramTest

sys.path.append(str(HERE.parent.parent / "configs/models"))
import recipe  # noqa: E402

EXPORTED = b"""module {
  func.func @"my graph"(%x: tensor<3xi8>, %scale: tensor<f32>) -> (tensor<3xi8>, tensor<f32>) {
    %sum = arith.addi %x, %x : tensor<3xi8>
    %minus = arith.negf %scale : tensor<f32>
    return %sum, %minus : tensor<3xi8>, tensor<f32>
  }
}"""


class Recipes(ProgramTest):
    def refusal(self, function, *arguments, **options):
        with contextlib.redirect_stderr(io.StringIO()) as text, self.assertRaises(SystemExit):
            function(*arguments, **options)
        return text.getvalue()

    def test_the_suite_names_a_case_that_runs(self):
        x, scale = np.uint8([1, 100, 200]), np.array(2, np.float32)
        recipe.write_model(self.folder, EXPORTED)
        for suite in ("onnx.toml", "jax.toml"):
            with contextlib.redirect_stdout(io.StringIO()):
                recipe.write_case(self.folder, suite, [x, scale], [x + x, np.asarray(-scale)])
            (workload,) = tomllib.loads((self.folder / "suite.toml").read_text())["workloads"]
            (case,) = workload["files"]
            inputs, expected = (
                [np.load(self.folder / name) for name in case[key]]
                for key in ("inputs", "expected")
            )
            program = Program(self.folder, (self.folder / case["path"]).read_text())
            for actual, wanted in zip(program.call("main", inputs, 2), expected, strict=True):
                np.testing.assert_array_equal(actual, wanted, strict=True)

    def test_ops_of_iree_are_named(self):
        text = b"%0 = iree_linalg_ext.sort dimension(1)\n%1:2 = tm_tensor.scan dimension(0)"
        message = self.refusal(recipe.write_model, self.folder, text)
        self.assertIn("needs iree_linalg_ext.sort, tm_tensor.scan, which", message)

    def test_a_tool_has_a_memory_limit(self):
        allocate = "import mmap, os, time; os.close(2); time.sleep(0.3)\n"
        allocate += "mmap.mmap(-1, 2 << 30, mmap.MAP_PRIVATE)"
        tool = self.folder / "greedy"
        tool.write_text(f"#!{sys.executable}\n{allocate}\n")
        tool.chmod(0o755)
        self.assertIn("was not found", self.refusal(recipe.run_tool, "greedy", memory_gib=1))
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.assertIn("status 1", self.refusal(recipe.run_tool, "greedy", memory_gib=1))
            recipe.run_tool("greedy", memory_gib=3)
