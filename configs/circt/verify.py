"""Usage: python verify.py INPUT METRICS [--threads] [--off]

Runs CIRCT's inner-reference verifier, as the package pycde ships it, on a file in the hw dialect.
Writes the phases `parse` and `verify-inner-refs` to METRICS, for `phases = "irfarm"`.
"""

import argparse
import importlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

Phase = dict[str, str | float]


@contextmanager
def timed(name: str, phases: list[Phase]) -> Iterator[None]:
    """The CPU time is that of all threads."""
    cpu, wall = time.process_time(), time.perf_counter()
    yield
    phases.append(
        {"name": name, "cpu_s": time.process_time() - cpu, "wall_s": time.perf_counter() - wall}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Times CIRCT's inner-reference verifier.")
    parser.add_argument("input", type=Path)
    parser.add_argument("metrics", type=Path)
    parser.add_argument("--threads", action="store_true", help="use MLIR's pool of threads")
    parser.add_argument("--off", action="store_true", help="a control: time an empty pipeline")
    options = parser.parse_args()

    # By name, so that the linters do not need the package.
    circt = importlib.import_module("pycde.circt")
    ir = importlib.import_module("pycde.circt.ir")
    passmanager = importlib.import_module("pycde.circt.passmanager")

    text = options.input.read_text()
    phases: list[Phase] = []
    with ir.Context() as context:
        circt.register_dialects(context)
        context.enable_multithreading(options.threads)
        # Parsing runs each op's own verifier, but looks up no inner reference.
        with timed("parse", phases):
            module = ir.Module.parse(text)
        pipeline = "builtin.module()" if options.off else "builtin.module(hw-verify-irn)"
        passes = passmanager.PassManager.parse(pipeline)
        # Or MLIR's general verifier could run after the pass, and count as part of it.
        passes.enable_verifier(False)
        # Older bindings first walk the whole module, to invalidate Python's handles to its ops.
        keywords = {"invalidate_ops": False} if "invalidate_ops" in passes.run.__doc__ else {}
        with timed("verify-inner-refs", phases):
            passes.run(module.operation, **keywords)
    options.metrics.write_text(json.dumps({"phases": phases}))


if __name__ == "__main__":
    main()
