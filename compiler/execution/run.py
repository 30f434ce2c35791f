"""Runs unittest. Under CI, a skip is a failure unless it is for a GPU."""

import os
import sys
import unittest

ALL_SKIPPED = 77

result = unittest.main(module=None, exit=False).result
unexcused = [f"{test}: {reason}" for test, reason in result.skipped if "needs a GPU" not in reason]
if unexcused and os.environ.get("CI"):
    sys.exit("a test may not be skipped under CI:\n" + "\n".join(unexcused))
if not result.wasSuccessful():
    sys.exit(1)
sys.exit(ALL_SKIPPED if len(result.skipped) == result.testsRun else 0)
