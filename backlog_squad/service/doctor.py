"""`doctor`: the checks of what a run needs, logged and with no secret in them."""

from collections.abc import Iterator
from dataclasses import replace

from backlog_squad.core.errors import SquadError
from backlog_squad.core.messages import tr
from backlog_squad.runs.audit import Audit
from backlog_squad.runs.preflight import Check, Preflight, Scope, failed
from backlog_squad.wiring import Context, Setup


def examine(context: Context, scratch: Setup, scope: Scope) -> Iterator[Check]:
    audit = Audit(context, "doctor")
    for check in Preflight(context, scratch).checks(scope):
        level = "ERROR" if check.verdict == "failed" else "INFO"
        audit.record(level, "checked", check=check.name, verdict=check.verdict)
        yield replace(check, text=context.setup.scrub(check.text))
    if audit.failure:
        yield Check(
            "audit",
            "failed",
            tr("{failure} Check the permissions and the free space.", failure=audit.failure),
            1,
        )


def without_settings(error: SquadError) -> list[Check]:
    others = ("flow", "board", "fields", "model", "store", "encryption")
    return [
        failed("settings", error),
        *(Check(name, "skipped", tr("Needs sound settings.")) for name in others),
    ]
