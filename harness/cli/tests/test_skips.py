"""A skipped test is not a passed one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
UNITTEST = HERE.parents[2] / "compiler/execution/run.py"
TEST = """import unittest
class Test(unittest.TestCase):
    def test(self):
        self.skipTest({!r})
"""


@pytest.mark.parametrize("runner", [["-m", "pytest", "-p", "skips"], [UNITTEST, "test_one"]])
@pytest.mark.parametrize(
    ("ci", "reason", "status"),
    [("", "no tool", 77), ("true", "no tool", 1), ("true", "it needs a GPU", 77)],
)
def test_a_skip_fails_under_ci_unless_it_is_for_hardware(tmp_path, runner, ci, reason, status):
    (tmp_path / "test_one.py").write_text(TEST.format(reason))
    env = os.environ | {"CI": ci, "PYTHONPATH": f"{HERE}:{tmp_path}"}
    command = [sys.executable, "-B", *runner]
    result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=False)
    assert result.returncode == status, result.stdout + result.stderr
