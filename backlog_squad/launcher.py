"""The `backlog-squad` command: finds workflow.py, in the wheel or in a checkout, and runs it."""

import sys
from importlib import import_module
from pathlib import Path


def main() -> None:
    package = Path(__file__).parent
    bundled = package / "_app"
    sys.path.insert(0, str(bundled if bundled.is_dir() else package.parent))
    import_module("workflow").main()
