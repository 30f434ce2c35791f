"""Compiles MLIR with irfarm-compile and calls it through irfarm-run, for the tests beside it."""

import ctypes
import functools
import itertools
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
# Whether the build found ptxas and libdevice.
HAS_TOOLKIT = os.environ.get("IRFARM_HAS_TOOLKIT") == "1"


@functools.cache
def has_gpu():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    found = driver.cuInit(0) == 0 and driver.cuDeviceGetCount(ctypes.byref(count)) == 0
    return found and count.value > 0


def tool(name, *arguments):
    return subprocess.run([BIN / name, *map(str, arguments)], capture_output=True, text=True)


class Program:
    """A compiled module. `counters` holds those of the compiler and of the latest call."""

    def __init__(self, folder, text, flags=()):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.source = self.folder / "program.mlir"
        self.module = self.folder / "program.irm"
        self.metrics = self.folder / "metrics.json"
        self.flags = flags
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


class Recorder:
    """Keeps a program and its cases in `folder`, to be replayed on a machine with a GPU."""

    def __init__(self, folder, text):
        self.folder = folder
        self.numbers = itertools.count()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "program.mlir").write_text(text)

    def add(self, inputs, expected, **case):
        folder = self.folder / str(next(self.numbers))
        folder.mkdir(exist_ok=True)
        (folder / "case.json").write_text(json.dumps(case))
        for stem, arrays in (("in", inputs), ("expected", expected)):
            for number, array in enumerate(arrays):
                np.save(folder / f"{stem}{number}.npy", array)


class ProgramTest(unittest.TestCase):
    """Checks each function of `source` in an optimised build and in a plain one.

    With `on_gpu` it is also checked on simt, assembled by ptxas, and run on a GPU if there is one.
    """

    source = None
    on_gpu = False
    recorder = None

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
        cls.programs = [cls.plain, cls.optimised]
        if not cls.on_gpu:
            return
        cls.simt = Program(cls.folder, text, ["--target", "simt"])
        cls.programs.append(cls.simt)
        if HAS_TOOLKIT:
            cls.cuda = Program(cls.folder, text, ["--target", "cuda"])
            assert cls.cuda.counters["link.registers"] > 0, "ptxas did not run"
            if has_gpu():
                cls.programs.append(cls.cuda)
        if cases := os.environ.get("IRFARM_RECORD_CASES"):
            cls.recorder = Recorder(Path(cases) / cls.__name__.lower(), text)

    def setUp(self):
        self.rng = np.random.default_rng(7)

    def floats(self, *shape, dtype=np.float32):
        return self.rng.uniform(-1, 1, shape).astype(dtype)

    def check(self, function, inputs, *expected):
        arrays = [np.asarray(value) for value in expected]
        if self.recorder:
            tolerances = [TOLERANCES.get(array.dtype.name, 0) for array in arrays]
            self.recorder.add(inputs, arrays, function=function, tolerance=tolerances)
        for program in self.programs:
            results = program.call(function, inputs, len(expected))
            for number, (actual, wanted) in enumerate(zip(results, arrays, strict=True)):
                where = f"result {number} of @{function}, compiled with {program.flags}"
                self.assertEqual((actual.dtype, actual.shape), (wanted.dtype, wanted.shape), where)
                if tolerance := TOLERANCES.get(wanted.dtype.name):
                    np.testing.assert_allclose(actual, wanted, tolerance, tolerance, err_msg=where)
                else:
                    np.testing.assert_array_equal(actual, wanted, where)

    def check_fails(self, function, inputs, message):
        if self.recorder:
            self.recorder.add(inputs, [], function=function, error=message)
        for program in self.programs:
            process = program.start(function, inputs)
            self.assertEqual(process.returncode, 1, process.stderr)
            self.assertRegex(process.stderr, message)
