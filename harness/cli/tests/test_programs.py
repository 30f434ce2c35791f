"""A user's own program, compiled and run by the bundled tools."""

import numpy as np
import pytest
from conftest import BIN, row
from test_bundled import install_runtime

pytestmark = pytest.mark.skipif(
    not (BIN / "irfarm-compile").exists(), reason="this is a build of the harness alone"
)

ONCE = {"min_samples": 1, "max_samples": 1, "pairing": "interleaved"}


def program(farm, body="arith.mulf %x, %x", kind="tensor<?x3xf32>", name="main", file="p.mlir"):
    head = f"func.func @{name}(%x: {kind}) -> {kind}"
    farm.write(file, f"{head} {{\n  %y = {body} : {kind}\n  return %y : {kind}\n}}\n")


def running(farm, entry="p.mlir", subjects=None, **keys):
    farm.suite({"name": "m", "files": [entry], "target": "host"} | keys, subjects=subjects, **ONCE)


def failure(farm, status):
    farm.run(status=3)
    (found,) = [each for each in farm.compare(status=status)["cases"] if each["failures"]]
    return found["failures"][-1]["message"]


def test_results_are_checked_against_numpys_as_it_saves_them(farm):
    program(farm)
    x = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32) * 1e-4
    np.save(farm.root / "x.npy", x)
    np.save(farm.root / "y.npy", np.asfortranarray(x.astype(np.float64) ** 2))
    entry = {"path": "p.mlir", "function": "main", "inputs": ["x.npy"], "expected": ["y.npy"]}
    running(farm, entry)
    farm.run()
    assert row(farm.compare()["cases"], phase="run-total", metric="cpu")["samples"] == 1

    # The values are tiny, and are still held to their own scale.
    np.save(farm.root / "y.npy", x**2 * np.float32(1.01))
    assert "wrong answer in result 0: element [0, 0]" in failure(farm, 3)
    running(farm, entry | {"rtol": 0.02})
    farm.run()
    running(farm, entry | {"inputs": ["absent.npy"]})
    assert "absent.npy cannot be read" in farm.run(status=2).stderr


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("arith.mulf %x, %x", "tensor<?x3xf32>"),
        ("math.sqrt %x", "tensor<8xf16>"),
        ("arith.negf %x", "tensor<8xbf16>"),
        ("arith.divsi %x, %x", "tensor<8xi8>"),
        ("arith.addf %x, %x", "f64"),
    ],
)
def test_without_inputs_head_is_checked_against_base(farm, body, kind):
    program(farm, body, kind, name="only")
    running(farm)
    farm.run()
    assert row(farm.compare()["cases"], phase="run-total", metric="cpu")["samples"] == 1

    # A runtime that changes the top byte of the last element.
    damage = 'for a; do f=${a#@}; done; printf A | dd of="$f" bs=1 conv=notrunc'
    script = f'"$real" "$@" || exit; {damage} seek=$(($(stat -c %s "$f") - 1))'
    running(farm, subjects={"a": {}, "b": install_runtime(farm, script)})
    assert "wrong answer in result 0" in failure(farm, 1)


def test_results_that_are_all_nan_are_no_check(farm):
    body = "arith.subf %x, %x : f32\n  %z = arith.divf %y, %y"
    program(farm, body, "f32")
    farm.write("p.mlir", (farm.root / "p.mlir").read_text().replace("return %y", "return %z"))
    running(farm, {"path": "p.mlir", "function": "main"})
    assert "all NaN or infinite" in failure(farm, 3)


def test_a_file_that_nobody_asked_to_run_may_be_only_compiled(farm):
    farm.write("p.mlir", "func.func @f() { return }\nfunc.func @g() { return }\n")
    running(farm)
    text = " ".join(farm.run().stdout.split())
    assert "p.mlir was compiled and not run, because it has no public function 'main'" in text
    assert farm.compare()["complete"]
    running(farm, {"path": "p.mlir", "function": "h"})
    assert "no public function 'h'" in failure(farm, 3)
    running(farm, {"path": "p.mlir", "function": "g"})
    farm.run()

    farm.env["CUDA_VISIBLE_DEVICES"] = ""
    farm.suite({"name": "m", "files": ["p.mlir"], "target": "cuda"}, **ONCE)
    farm.run()
    assert {each["step"] for each in farm.table("samples")} == {"compile"}


SUM = """func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %t = irf.start %x : tensor<4xf32> -> !irf.token<all_reduce, tensor<4xf32>>
  %y = irf.done %t : !irf.token<all_reduce, tensor<4xf32>>
  return %y : tensor<4xf32>
}
"""


def test_replicas_run_collectives_and_each_is_checked(farm):
    farm.write("p.mlir", SUM)
    for replica in range(3):
        np.save(farm.root / f"x{replica}.npy", np.full(4, replica + 1, np.float32))
        np.save(farm.root / f"y{replica}.npy", np.full(4, 6, np.float32))
    entry = {"path": "p.mlir", "inputs": ["x{replica}.npy"], "expected": ["y{replica}.npy"]}
    running(farm, entry, replicas=3)
    farm.run()
    np.save(farm.root / "y2.npy", np.full(4, 3, np.float32))
    assert "result 0 of replica 2" in failure(farm, 3)

    generated = {"name": "g", "generator": "async-loops", "sizes": [2], "target": "host"}
    for workload in ({"name": "m", "files": ["p.mlir"], "target": "host"}, generated):
        farm.suite(workload | {"replicas": 2}, **ONCE)
        farm.run()
        assert row(farm.compare()["cases"], phase="execute.transfers")["head"] >= 2
