import json

import pytest

from tests.support.azure.server import AzureStandIn
from tests.support.providers import STAND_INS
from tests.support.squad import Squad, spec_text


@pytest.fixture
def model(program):
    with STAND_INS["openai"](Squad()) as stand_in:
        program.settings |= stand_in.env()
        yield stand_in


@pytest.fixture
def azure(program):
    with AzureStandIn() as stand_in:
        program.settings |= stand_in.env()
        yield stand_in


@pytest.fixture
def spec(program):
    return program.write("spec.md", spec_text(2))


@pytest.fixture
def stored(program):
    """Every byte in the data folder."""
    return lambda: b"".join(path.read_bytes() for path in program.home.rglob("*") if path.is_file())


@pytest.fixture
def audit_lines(program):
    """Oldest first, rotated files included."""

    def read():
        files = sorted((program.home / "logs").glob("audit.jsonl*"), key=lambda p: (len(p.name), p.name))
        return [json.loads(line) for path in reversed(files) for line in path.read_text().splitlines()]

    return read
