#!/usr/bin/env python3
"""Makes a folder for `irfarm run` from an ONNX model, and expects onnxruntime's results.

Needs: pip install iree-base-compiler onnx onnxruntime
"""

# The linters run without these packages.
# mypy: disable-error-code="import-not-found"

import argparse
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from recipe import Array, fail, new_parser, run_tool, write_case, write_model

# IREE lacks the older forms of many ops.
OLDEST_OPSET = 17


def extent(text: str) -> tuple[str, int]:
    name, size = text.rsplit("=", 1)
    if int(size) < 0:
        raise ValueError
    return name, int(size)


def bounds(text: str) -> tuple[str, tuple[float, float]]:
    name, interval = text.rsplit("=", 1)
    low, high = map(float, interval.split(":"))
    if not low < high:
        raise ValueError
    return name, (low, high)


def named_file(text: str) -> tuple[str, Path]:
    name, path = text.split("=", 1)
    return name, Path(path)


def parse_arguments() -> argparse.Namespace:
    parser = new_parser(__doc__)
    parser.add_argument("model", type=Path, help="an .onnx file")
    for option, kind, form, meaning in (
        ("--dim", extent, "NAME=N", "the size of a dynamic dimension"),
        ("--range", bounds, "INPUT=LOW:HIGH", "draw an input from LOW up to, but without, HIGH"),
        ("--input", named_file, "INPUT=FILE", "take an input from an .npy file"),
    ):
        parser.add_argument(
            option, type=kind, action="append", default=[], metavar=form, help=meaning
        )
    return parser.parse_args()


def make_inputs(model: onnx.ModelProto, options: argparse.Namespace) -> dict[str, Array]:
    extents, ranges, files = dict(options.dim), dict(options.range), dict(options.input)
    weights = {each.name for each in model.graph.initializer}
    types = {each.name: each.type for each in model.graph.input if each.name not in weights}
    for name in sorted((ranges.keys() | files.keys()) - types.keys()):
        fail(f"the model has no input '{name}'; it has {', '.join(types)}")
    rng = np.random.default_rng(options.seed)
    inputs = {}
    for name, kind in types.items():
        if not kind.HasField("tensor_type"):
            fail(f"input '{name}' is not a tensor")
        if name in files:
            inputs[name] = np.load(files[name])
            continue
        shape = []
        for number, dim in enumerate(kind.tensor_type.shape.dim):
            label = dim.dim_param or f"{name}.{number}"
            if not dim.HasField("dim_value") and label not in extents:
                fail(f"dimension {number} of '{name}' is dynamic; give it with --dim {label}=N")
            shape.append(dim.dim_value if dim.HasField("dim_value") else extents[label])
        dtype = onnx.helper.tensor_dtype_to_np_dtype(kind.tensor_type.elem_type)
        if dtype.kind in "biu":
            # 0 and 1 are valid as masks, and as indices into nearly any table.
            low, high = ranges.get(name, (0, 2))
            inputs[name] = rng.integers(int(low), int(high), shape).astype(dtype)
        else:
            low, high = ranges.get(name, (-1, 1))
            inputs[name] = rng.uniform(low, high, shape).astype(dtype)
    return inputs


def convert(model: onnx.ModelProto, options: argparse.Namespace) -> None:
    is_old = any(
        each.domain in ("", "ai.onnx") and each.version < OLDEST_OPSET
        for each in model.opset_import
    )
    with tempfile.TemporaryDirectory(dir=options.output) as scratch:
        torch, linalg = Path(scratch, "torch.mlir"), Path(scratch, "linalg.mlir")
        run_tool(
            "iree-import-onnx",
            *(options.model, "-o", torch),
            *([f"--opset-version={OLDEST_OPSET}"] if is_old else []),
            memory_gib=options.memory,
        )
        run_tool(
            "iree-opt",
            *(torch, "-o", linalg),
            "--torch-onnx-to-torch-backend-pipeline",
            "--torch-backend-to-linalg-on-tensors-backend-pipeline",
            memory_gib=options.memory,
        )
        write_model(options.output, linalg.read_bytes())


def main() -> None:
    options = parse_arguments()
    try:
        model = onnx.load(options.model, load_external_data=False)
        inputs = make_inputs(model, options)
        session = onnxruntime.InferenceSession(options.model, providers=["CPUExecutionProvider"])
        results = [np.asarray(result) for result in session.run(None, inputs)]
        options.output.mkdir(parents=True, exist_ok=True)
    # The errors of protobuf and onnxruntime have no narrower base.
    except Exception as error:
        fail(str(error).strip())
    convert(model, options)
    write_case(options.output, "onnx.toml", list(inputs.values()), results)


if __name__ == "__main__":
    main()
