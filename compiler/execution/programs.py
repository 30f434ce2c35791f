"""Compiles MLIR with irfarm-compile and calls it through irfarm-run, for the tests beside it."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

BIN = Path(os.environ["IRFARM_BIN_DIR"])
HERE = Path(__file__).parent
SIZES = (0, 1, 2, 31, 257)
TOLERANCES = {"float16": 4e-3, "float32": 2e-5, "float64": 1e-12}


def tool(name, *arguments):
    return subprocess.run([BIN / name, *map(str, arguments)], capture_output=True, text=True)


class Program:
    """A compiled module. `counters` holds those of the compiler and of the latest call."""

    def __init__(self, folder, text, flags=()):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.source = self.folder / "program.mlir"
        self.module = self.folder / "program.irm"
        self.metrics = self.folder / "metrics.json"
        self.counters = {}
        self.source.write_text(text)
        self._finish(
            tool(
                "irfarm-compile", self.source, "-o", self.module, "--metrics", self.metrics, *flags
            )
        )

    def _finish(self, process):
        assert process.returncode == 0, process.stderr
        report = json.loads(self.metrics.read_text())
        self.phases = [phase["name"] for phase in report["phases"]]
        self.counters.update({counter["name"]: counter["value"] for counter in report["counters"]})

    def start(self, function, inputs, *flags):
        arguments = []
        for number, array in enumerate(inputs):
            path = self.folder / f"in{number}.npy"
            np.save(path, array)
            arguments += ["--input", f"@{path}"]
        return tool("irfarm-run", self.module, "--function", function, *arguments, *flags)

    def call(self, function, inputs, results):
        paths = [self.folder / f"out{number}.npy" for number in range(results)]
        flags = [word for path in paths for word in ("--output", f"@{path}")]
        self._finish(self.start(function, inputs, *flags, "--metrics", self.metrics))
        return [np.load(path) for path in paths]


class ProgramTest(unittest.TestCase):
    """Checks each function of `source` in an optimised build and in a plain one."""

    source = None

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        if cls.source:
            cls.build((HERE / cls.source).read_text())

    @classmethod
    def build(cls, text):
        cls.optimised = Program(cls.folder, text)
        cls.plain = Program(cls.folder, text, ["-O0", "--fusion", "off"])

    def setUp(self):
        self.rng = np.random.default_rng(7)

    def floats(self, *shape, dtype=np.float32):
        return self.rng.uniform(-1, 1, shape).astype(dtype)

    def check(self, function, inputs, *expected):
        arrays = [np.asarray(value) for value in expected]
        for program in (self.plain, self.optimised):
            results = program.call(function, inputs, len(expected))
            for number, (actual, wanted) in enumerate(zip(results, arrays, strict=True)):
                where = f"result {number} of @{function}, optimised: {program is self.optimised}"
                self.assertEqual((actual.dtype, actual.shape), (wanted.dtype, wanted.shape), where)
                if tolerance := TOLERANCES.get(wanted.dtype.name):
                    np.testing.assert_allclose(actual, wanted, tolerance, tolerance, err_msg=where)
                else:
                    np.testing.assert_array_equal(actual, wanted, where)

    def check_fails(self, function, inputs, message):
        for program in (self.plain, self.optimised):
            process = program.start(function, inputs)
            self.assertEqual(process.returncode, 1, process.stderr)
            self.assertRegex(process.stderr, message)
