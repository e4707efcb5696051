"""Reading work items and their history, and the queries that find them."""

from collections.abc import Collection, Iterable, Iterator

from backlog_squad.boards.azure import wire
from backlog_squad.boards.azure.transport import Refusal, RestCall, Transport

_PAGE = 200
_WIQL_PAGE = 10_000
_LARGEST_ID = 2**31 - 1


def read_items(
    transport: Transport, ids: Collection[int], *, newest_first: bool = False
) -> Iterator[wire.WorkItem]:
    """Asks the organization, so an item that was moved to another project does not look deleted."""
    ordered = sorted({id_ for id_ in ids if 0 < id_ <= _LARGEST_ID}, reverse=newest_first)
    for start in range(0, len(ordered), _PAGE):
        body = {"ids": ordered[start : start + _PAGE], "$expand": "relations", "errorPolicy": "omit"}
        call = RestCall("POST", "/_apis/wit/workitemsbatch", body)
        page = filter(None, transport.fetch(wire.Listing[wire.WorkItem | None], call).value)
        yield from sorted(page, key=lambda item: item.id, reverse=newest_first)


def read_item(transport: Transport, item_id: int) -> wire.WorkItem | None:
    """The order of the links is that which a patch counts in. A read of several items may give another."""
    call = RestCall("GET", f"/_apis/wit/workitems/{item_id}", query={"$expand": "relations"})
    try:
        return transport.fetch(wire.WorkItem, call)
    except Refusal:
        return None


def history(transport: Transport, item_id: int) -> list[wire.WorkItemUpdate]:
    revisions: list[wire.WorkItemUpdate] = []
    while True:
        query = {"$top": _PAGE, "$skip": len(revisions)}
        call = RestCall("GET", f"/_apis/wit/workItems/{item_id}/updates", query=query)
        page = transport.fetch(wire.Listing[wire.WorkItemUpdate], call).value
        revisions += page
        if len(page) < _PAGE:
            return revisions


def last_removed(transport: Transport, item: wire.WorkItem) -> list[wire.Relation]:
    """The links that went in the latest removal, up to this revision of the item."""
    changes = (each.relations for each in reversed(history(transport, item.id)) if each.rev <= item.rev)
    return next((each.removed for each in changes if each and each.removed), [])


def linked_to(transport: Transport, url: str) -> set[int]:
    path = f"{transport.address.wit}/artifacturiquery"
    call = RestCall("POST", path, {"artifactUris": [url]}, preview_before_7=True)
    holders = transport.fetch(wire.LinkQueryResult, call).artifact_uris_query_result
    return {holder.id for references in holders.values() for holder in references}


def with_hyperlinks(transport: Transport, type_names: Iterable[str]) -> set[int]:
    """WIQL can count an item's hyperlinks, but not see where they lead."""
    return _matching(transport, f"{_of_types(type_names)} AND [System.HyperLinkCount] > 0")


def of_type(transport: Transport, type_name: str, but_states: Collection[str], area: str | None) -> set[int]:
    clauses = [_of_types([type_name])]
    if but_states:
        clauses.append(f"[System.State] NOT IN ({_literals(but_states)})")
    if area:
        clauses.append(f"[System.AreaPath] UNDER {_literals([area])}")
    return _matching(transport, " AND ".join(clauses))


def descendants(transport: Transport, item_id: int) -> set[int]:
    """Of every type, since a filter may also hide all that is below an item that fails it."""
    query = (
        f"SELECT [System.Id] FROM WorkItemLinks WHERE [Source].[System.Id] = {item_id} "
        f"AND [System.Links.LinkType] = '{wire.CHILD}' MODE (Recursive)"
    )
    call = RestCall("POST", f"{transport.address.wit}/wiql", {"query": query})
    rows = transport.fetch(wire.TreeQueryResult, call).work_item_relations
    return {row.target.id for row in rows if row.target} - {item_id}


def _of_types(names: Iterable[str]) -> str:
    return f"[System.WorkItemType] IN ({_literals(names)})"


def _literals(texts: Iterable[str]) -> str:
    return ", ".join("'" + text.replace("'", "''") + "'" for text in texts)


def _matching(transport: Transport, condition: str) -> set[int]:
    ids: set[int] = set()
    while True:
        query = (
            "SELECT [System.Id] FROM WorkItems WHERE [System.TeamProject] = @project "
            f"AND {condition} AND [System.Id] > {max(ids, default=0)} ORDER BY [System.Id]"
        )
        call = RestCall("POST", f"{transport.address.wit}/wiql", {"query": query}, {"$top": _WIQL_PAGE})
        page = transport.fetch(wire.QueryResult, call).work_items
        ids.update(reference.id for reference in page)
        if len(page) < _WIQL_PAGE:
            return ids
