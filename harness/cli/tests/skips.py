"""Under CI, a skip is a failure unless it is for hardware. Elsewhere, CTest is told of a file
whose tests were all skipped."""

import os

import pytest

EXCUSES = ("needs a GPU", "needs hardware counters")
ALL_SKIPPED = 77


def refuse_skip(report):
    if os.environ.get("CI") and report.skipped:
        reason = str(report.longrepr)
        if not any(excuse in reason for excuse in EXCUSES):
            report.outcome = "failed"
            report.longrepr = f"a test may not be skipped under CI: {reason}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    refuse_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    refuse_skip((yield).get_result())


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = ALL_SKIPPED
