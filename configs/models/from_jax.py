#!/usr/bin/env python3
"""Makes a folder for `irfarm run` from a JAX function, and expects JAX's results.

Needs: pip install iree-base-compiler jax
"""

# The linters run without these packages.
# mypy: disable-error-code="import-not-found"

import runpy
import sys
import tempfile
from pathlib import Path

import jax
import numpy as np
from recipe import Array, fail, new_parser, run_tool, write_case, write_model

PIPELINE = "--iree-stablehlo-input-transformation-pipeline"


def leaves(tree: object) -> list[Array]:
    return [np.asarray(leaf) for leaf in jax.tree.leaves(tree)]


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument(
        "source", type=Path, help="a Python file that defines model(*arguments) and inputs(rng)"
    )
    options = parser.parse_args()
    if not options.source.is_file():
        fail(f"{options.source} is not a file")
    # On a GPU, JAX would round the factors of a matmul.
    jax.config.update("jax_platforms", "cpu")
    sys.path.insert(0, str(options.source.resolve().parent))
    names = runpy.run_path(str(options.source))
    for name in ("model", "inputs"):
        if not callable(names.get(name)):
            fail(f"{options.source} does not define the function '{name}'")

    drawn = names["inputs"](np.random.default_rng(options.seed))
    if not isinstance(drawn, tuple | list):
        fail("inputs(rng) must return a tuple, with an item for each argument of model")
    # This gives each array the type that JAX computes in, such as float32 for float64.
    arguments = jax.tree.map(jax.numpy.asarray, drawn)
    lowered = jax.jit(names["model"], keep_unused=True).lower(*arguments)
    results = lowered.compile()(*arguments)

    options.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.output) as scratch:
        stablehlo, linalg = Path(scratch, "stablehlo.mlir"), Path(scratch, "linalg.mlir")
        stablehlo.write_text(lowered.as_text())
        run_tool("iree-opt", stablehlo, "-o", linalg, PIPELINE, memory_gib=options.memory)
        write_model(options.output, linalg.read_bytes())
    write_case(options.output, "jax.toml", leaves(arguments), leaves(results))


if __name__ == "__main__":
    main()
