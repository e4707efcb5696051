"""What a URL from the browser points at in the configured organization."""

from dataclasses import dataclass
from urllib.parse import parse_qs, unquote, urlsplit

from backlog_squad.boards.azure.address import Address, folders_below
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr


@dataclass(frozen=True)
class WikiPage:
    project: str
    wiki: str
    id: int | None
    path: str
    branch: str


def target_of(url: str, address: Address) -> WikiPage | int:
    """A number is a work item's. Only names and numbers are taken from the URL: no request goes to it."""
    folders = folders_below(url, address)
    if folders is None:
        raise UsageError(
            tr(
                "A spec's URL must be in the configured organization, {base}, since the token is "
                "sent nowhere else. Save the document as a file, or change AZURE_ORG.",
                base=address.base,
            )
        )
    query = {name: values[0] for name, values in parse_qs(urlsplit(url).query).items()}
    start = next((n for n, folder in enumerate(folders) if folder.startswith("_")), len(folders))
    project = unquote(folders[0]) if start else address.project
    match [unquote(folder) for folder in folders[start:]]:
        case ["_wiki", "wikis", wiki, *rest] if wiki.strip(".") and project.strip("."):
            number = _number(rest[0] if rest else "" if "pagePath" in query else query.get("pageId", ""))
            branch = query.get("wikiVersion", "").removeprefix("GB")
            return WikiPage(project, wiki, number, query.get("pagePath", "/"), branch)
        case ["_workitems", "edit", item, *_] if number := _number(item):
            return number
    # A work item that is open in a dialog, over a board, a backlog or a query.
    if number := _number(query.get("workitem", "")):
        return number
    raise UsageError(
        tr("That URL is neither a wiki page nor a work item. Open one, and copy the browser's address.")
    )


def _number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 11 else None
