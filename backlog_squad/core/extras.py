"""Optional parts of the program, and what to tell someone who lacks one."""

from importlib.util import find_spec

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise UsageError(
            tr(
                "This needs the {extra} extra ({missing} is not installed). In a checkout of "
                'backlog-squad, run: pip install ".[{extra}]"',
                extra=extra,
                missing=", ".join(missing),
            )
        )
