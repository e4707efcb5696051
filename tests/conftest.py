import gc
import os

import pytest

from tests.support.program import Program, is_setting

# Most tests run the program in this process, and so miss what `workflow.main` does for its speed.
gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch):
    """Whoever runs the tests may have real keys set, and no test may see them."""
    for name in filter(is_setting, list(os.environ)):
        monkeypatch.delenv(name)


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path)
