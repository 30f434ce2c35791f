"""What the recipes share: running IREE's tools, and writing a case that irfarm can run."""

# The linters run without these packages.
# mypy: disable-error-code="import-not-found"

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def fail(message: str) -> NoReturn:
    print(f"{Path(sys.argv[0]).name}: {message}", file=sys.stderr)
    sys.exit(2)


def new_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=0, help="of the inputs; default 0")
    parser.add_argument(
        "--memory", type=int, default=16, metavar="GIB", help="for each IREE tool; default 16"
    )
    return parser


def run_tool(name: str, *arguments: str | Path, memory_gib: int) -> None:
    """Looks beside this Python first, so that its environment need not be activated."""
    folders = [str(Path(sys.executable).parent), *os.get_exec_path()]
    tool = shutil.which(name, path=os.pathsep.join(folders))
    if not tool:
        fail(f"{name} was not found; pip install iree-base-compiler")
    limit = memory_gib << 30
    inherited = resource.getrlimit(resource.RLIMIT_DATA)[1]
    if inherited != resource.RLIM_INFINITY:
        limit = min(limit, inherited)
    # It is set from outside, because JAX's threads make it unsafe to run Python after a fork.
    with subprocess.Popen([tool, *arguments]) as process:
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (limit, limit))
    if process.returncode != 0:
        fail(f"{name} failed with status {process.returncode}")


def write_model(folder: Path, text: bytes) -> None:
    """Names the first function `main`. Fails on what IREE could not express in MLIR's own ops."""
    if ops := set(re.findall(rb" = ((?:iree_linalg_ext|tm_tensor)\.\w+)", text)):
        fail(f"the model needs {b', '.join(sorted(ops)).decode()}, which irfarm-compile lacks")
    text = re.sub(rb"(func\.func (?:public )?@)[^(]+", rb"\1main", text, count=1)
    (folder / "model.mlir").write_bytes(text)


def save(folder: Path, stem: str, arrays: Sequence[Array]) -> list[str]:
    names = []
    for number, array in enumerate(arrays):
        names.append(f"{stem}{number}.npy")
        # MLIR's integers have no sign, and irfarm-run takes them as signed.
        is_unsigned = array.dtype.kind == "u"
        np.save(folder / names[-1], array.view(f"i{array.itemsize}") if is_unsigned else array)
    return names


def write_case(folder: Path, suite: str, inputs: Sequence[Array], results: Sequence[Array]) -> None:
    """Saves the arrays, and a copy of the shipped `suite` that lists them."""
    text = Path(__file__).with_name(suite).read_text()
    lists = {"inputs": save(folder, "in", inputs), "expected": save(folder, "expected", results)}
    for key, names in lists.items():
        text = re.sub(rf"(?m)^{key} = .*", f"{key} = {json.dumps(names)}", text)
    (folder / "suite.toml").write_text(text)
    print(f"Now: irfarm run {folder / 'suite.toml'}")
