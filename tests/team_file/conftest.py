import pytest

from tests.support.azure.server import AzureStandIn

SPEC = """# Refunds

## 1. Requests

- RF01: A customer shall ask for a refund within 30 days.
- RF02: A clerk shall approve or refuse each request.

## 2. Reports

- RF03: A manager shall see the monthly total by shop.

### 2.1 Audit

- RF04: An auditor shall download every decision as a spreadsheet.

## Glossary

- Chargeback: money that a bank takes back.
"""


@pytest.fixture
def repository(program):
    """Gives a function that writes the team file, with these lines under its one backlog."""
    (program.folder / ".git").mkdir()
    (program.folder / "specs").mkdir()
    program.write("specs/refunds.md", SPEC)

    def write(*lines, specs='["specs/refunds.md"]'):
        head = ["version = 1", "[[backlog]]", 'name = "Money back"', f"specs = {specs}"]
        program.write("backlog-squad.toml", "\n".join([*head, *lines]))

    return write


@pytest.fixture
def azure(program):
    with AzureStandIn() as stand_in:
        program.settings |= stand_in.env() | {"LLM_MODEL": "outline"}
        yield stand_in
