"""A wiki page and its sub-pages, as the sources of a spec."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from backlog_squad.boards.azure import wire
from backlog_squad.boards.azure.address import segment
from backlog_squad.boards.azure.browser_urls import WikiPage
from backlog_squad.boards.azure.transport import Denied, Refusal, RestCall, Transport
from backlog_squad.core.errors import BoardError, UsageError
from backlog_squad.core.messages import tr
from backlog_squad.intake.source import Source

PAGE_LIMIT = 300

_CODE = re.compile(r"(?ms)(^```.*?^```)")
_MACRO = re.compile(r"\[\[_TO(?:C|SP)_\]\]")
_TIGHT_HEADING = re.compile(r"(?m)^(#{1,6})(?=[^\s#\d])")
_BLOCK = re.compile(r"(?ms)^::: *(mermaid|video|query-table)\b(.*?)^:::[ \t]*$")
_ATTACHED_FILE = re.compile(r"(?<!!)\[[^\[\]]*\]\(/?\.attachments/([^()\s]+)[^()]*\)")


def wiki_sources(transport: Transport, start: WikiPage) -> Iterator[Source]:
    """In the wiki's own order, each fetched when it is wanted."""
    path = _fetch(transport, start, id_=start.id).path if start.id else start.path
    top = _fetch(transport, start, path=path, sub_pages=True)
    pages = list(_in_order(top))
    if len(pages) > PAGE_LIMIT:
        raise UsageError(
            tr("That page has over {page_limit} sub-pages. Give one further down.", page_limit=PAGE_LIMIT)
        )
    for page in pages:
        # Sub-pages are listed without their text.
        content = page.content if page is top else _fetch(transport, start, path=page.path).content
        title = page.path.rpartition("/")[2] or start.wiki.removesuffix(".wiki")
        yield _source(page.path, title, content)


def _fetch(
    transport: Transport, start: WikiPage, *, id_: int | None = None, path: str = "", sub_pages: bool = False
) -> wire.WikiPage:
    pages = f"/{segment(start.project)}/_apis/wiki/wikis/{segment(start.wiki)}/pages"
    query = {"path": path, "includeContent": "true"}
    query |= {"recursionLevel": "full"} if sub_pages else {}
    query |= {"versionDescriptor.version": start.branch} if start.branch else {}
    call = (
        RestCall("GET", f"{pages}/{id_}", preview_before_7=True)
        if id_
        else RestCall("GET", pages, query=query)
    )
    try:
        return transport.fetch(wire.WikiPage, call)
    except (Denied, Refusal) as error:
        if isinstance(error, Refusal) and error.status != 403:
            raise UsageError(
                tr(
                    "The wiki page {path} cannot be read: {message}",
                    path=path or id_,
                    message=error.complaint.message,
                )
            ) from None
        raise BoardError(
            tr(
                "Azure DevOps did not let this token read the wiki. Beside Work Items, it needs the "
                "scope Wiki (Read), and it must not have expired."
            )
        ) from None


def _in_order(page: wire.WikiPage) -> Iterator[wire.WikiPage]:
    yield page
    for below in sorted(page.sub_pages, key=lambda each: (each.order, each.path)):
        yield from _in_order(below)


def _source(path: str, title: str, content: str) -> Source:
    unread = [
        tr("the attachment {name} was not read", name=unquote(name))
        for name in _ATTACHED_FILE.findall(content)
    ]

    def block(found: re.Match[str]) -> str:
        if found[1] == "mermaid":
            return f"```{found[2]}```"
        unread.append(tr("an embedded {found} was not read", found=found[1]))
        return ""

    parts = _CODE.split(_BLOCK.sub(block, content.replace("\r\n", "\n")))
    parts[::2] = (_TIGHT_HEADING.sub(r"\1 ", _MACRO.sub("", prose)) for prose in parts[::2])
    return Source(path, "".join(parts).encode(), title, tuple(unread))
