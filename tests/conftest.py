import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, which the project may not redistribute."""
    folder = os.environ.get("DAGSCOPE_TEST_DATA")
    if not folder:
        pytest.skip("DAGSCOPE_TEST_DATA is not set")
    return Path(folder).resolve()
