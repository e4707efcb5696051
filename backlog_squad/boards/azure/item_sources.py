"""A work item and its attached documents, as the sources of a spec."""

from collections import Counter
from collections.abc import Callable, Iterator

from backlog_squad.boards.azure import queries, wire
from backlog_squad.boards.azure.transport import Transport
from backlog_squad.boards.conventions import FILE_PREFIX
from backlog_squad.core.errors import BoardError, UsageError
from backlog_squad.core.messages import tr
from backlog_squad.intake.limits import SIZE_LIMIT
from backlog_squad.intake.source import Source

_FIELDS = ("System.Description", "Microsoft.VSTS.Common.AcceptanceCriteria", "Microsoft.VSTS.TCM.ReproSteps")


def item_sources(
    transport: Transport, item_id: int, download: Callable[[str], bytes | None]
) -> Iterator[Source]:
    if not (item := queries.read_item(transport, item_id)):
        raise UsageError(tr("There is no work item {item_id} that this token can see.", item_id=item_id))
    name = f"#{item_id}"
    # Links come in no fixed order, and the order of the sources names repeated ids.
    files = sorted(
        (
            link
            for link in item.links
            if link.rel == wire.ATTACHMENT and not link.text("name").startswith(FILE_PREFIX)
        ),
        key=lambda link: (link.text("name"), link.target),
    )
    huge = [link for link in files if int(link.attributes.get("resourceSize") or 0) > SIZE_LIMIT]
    unread = tuple(
        tr("the attachment {text} is too large, and was not read", text=link.text("name")) for link in huge
    )
    yield Source(name, _content(item, _FIELDS[0]), item.text("System.Title"), unread)
    yield from (Source(name, _content(item, field)) for field in _FIELDS[1:] if item.text(field))
    uses: Counter[str] = Counter()
    for link in (link for link in files if link not in huge):
        if (content := download(link.target)) is None:
            raise BoardError(
                tr(
                    "The attachment {text} of {name} could not be downloaded. Try again.",
                    text=link.text("name"),
                    name=name,
                )
            )
        # Attaching a file again keeps the earlier one, under the same name.
        uses[file := link.text("name") or tr("an attachment of {name}", name=name)] += 1
        yield Source(f"{file} ({uses[file]})" if uses[file] > 1 else file, content, incidental=True)


def _content(item: wire.WorkItem, field: str) -> bytes:
    text = item.text(field)
    return (text if item.is_markdown(field) else f"<html><body>{text}</body></html>").encode()
