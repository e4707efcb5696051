"""The flows that a front end can offer, and which of them the user chose last."""

from contextlib import suppress
from pathlib import Path

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Value
from backlog_squad.core.text import digest
from backlog_squad.flows import files as flows
from backlog_squad.formats.flow import Kind
from backlog_squad.store.database import write_private
from backlog_squad.wiring import Setup


class Offer(Value):
    kind: Kind
    choice: str | None
    """For `find_flow`. None is the flow in force, which therefore still has to be trusted."""
    label: str
    fingerprint: str = ""


def offers(setup: Setup, choice: str | None) -> list[Offer]:
    """The first is the one to suggest: `choice`, else the last that was used, else the one in force."""
    in_force = [offer for kind in flows.BUILT_IN if (offer := _in_force(setup, kind))]
    bundled = [_named(setup, name) for name in flows.BUNDLED]
    first = [_named(setup, choice)] if choice else []
    with suppress(OSError, ValueError, UsageError):
        last = Offer.model_validate_json(_last_file(setup).read_bytes())
        # A choice made elsewhere must not displace the flow that this folder's team has set.
        # And a named file needs no trust, so it is offered again only as it was when it was chosen.
        if last in in_force or (not in_force and last.choice and last == _named(setup, last.choice)):
            first.append(last)
    usual = sorted([*in_force, *bundled], key=lambda offer: offer.kind)
    return list(dict.fromkeys([*first, *usual]))


def remember(setup: Setup, offer: Offer) -> None:
    """A failure is ignored here, because the run that follows reports an unusable data folder."""
    with suppress(OSError):
        write_private(_last_file(setup), offer.model_dump_json().encode())


def _named(setup: Setup, choice: str) -> Offer:
    found = flows.look_up(setup, choice, None)
    choice = choice if choice in flows.BUNDLED else str(found.path)
    label = f"{found.name}: {tr(found.flow.description)}" if choice in flows.BUNDLED else choice
    return Offer(kind=found.flow.kind, choice=choice, label=label, fingerprint=digest(found.text, length=64))


def _in_force(setup: Setup, kind: Kind) -> Offer | None:
    try:
        found = flows.look_up(setup, None, kind)
    except UsageError:
        return Offer(kind=kind, choice=None, label=tr("The flow in force, which has a mistake"))
    if found.path == flows.path_of(flows.BUILT_IN[kind]):
        return None
    return Offer(kind=kind, choice=None, label=f"{found.name}: {found.source.rpartition(', ')[2]}")


def _last_file(setup: Setup) -> Path:
    return setup.home / "last-flow.json"
