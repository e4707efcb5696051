"""Optional parts of the program, and what to tell someone who lacks one."""

from importlib.util import find_spec

from backlog_squad.core.errors import UsageError


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise UsageError(
            f"This needs the {extra} extra ({', '.join(missing)} is not installed). "
            f'In a checkout of backlog-squad, run: pip install ".[{extra}]"'
        )
