"""Makes a sanitizer's report fail the test, even one that expects the program to fail or to be killed."""
import os
import tempfile
from pathlib import Path

import pytest

# Set before the tests are collected, since some of them copy the environment then.
REPORTS = tempfile.TemporaryDirectory(prefix="sanitizer-reports-")
for name in "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS":
    os.environ[name] = f"{os.environ.get(name, '')}:log_path='{REPORTS.name}/report'"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """Looks after each test's set-up, body and teardown, so that fixtures are covered too."""
    outcome = (yield).get_result()
    for path in Path(REPORTS.name).iterdir():
        outcome.outcome = "failed"
        outcome.longrepr = f"{outcome.longrepr or ''}\nA sanitizer reported:\n{path.read_text(errors='replace')}"
        path.unlink()


def pytest_unconfigure():
    REPORTS.cleanup()
