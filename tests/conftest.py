import os
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="fail every test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--forbid-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, which the project may not redistribute."""
    folder = os.environ.get("DAGSCOPE_TEST_DATA")
    if not folder:
        pytest.skip("DAGSCOPE_TEST_DATA is not set")
    return Path(folder).resolve()
