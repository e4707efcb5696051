"""The WIQL that the stand-in understands: only the forms that Microsoft's syntax page shows."""

import re

from tests.support.azure.links import CHILD
from tests.support.azure.rejection import Rejected

_TEXT = "'(?:[^']|'')+'"
_LIST = rf"\(({_TEXT}(?:, {_TEXT})*)\)"
_FLAT = re.compile(
    r"SELECT \[System.Id\] FROM WorkItems WHERE \[System.TeamProject\] = @project "
    rf"AND \[System.WorkItemType\] IN {_LIST}( AND \[System.HyperLinkCount\] > 0)?"
    rf"(?: AND \[System.State\] NOT IN {_LIST})?(?: AND \[System.AreaPath\] UNDER ({_TEXT}))? "
    r"AND \[System.Id\] > (\d+) ORDER BY \[System.Id\]"
)
_TREE = re.compile(
    r"SELECT \[System.Id\] FROM WorkItemLinks WHERE \[Source\].\[System.Id\] = (\d+) "
    rf"AND \[System.Links.LinkType\] = '{CHILD}' MODE \(Recursive\)"
)


def run_query(text, top, project, indexed):
    """`indexed` are the items that queries can see by now."""
    if tree := _TREE.fullmatch(text):
        return {
            "workItemRelations": _tree(int(tree[1]), {item.id: item for item in indexed}, project.readings)
        }
    if not (flat := _FLAT.fullmatch(text)):
        raise Rejected(400, "TF51004: The query is not one that the stand-in can parse.")
    types, linked, states, area, after = flat.groups()
    types, states, [area] = _texts(types), _texts(states), _texts(area) or [project.name]
    if area not in (project.name, *(f"{project.name}\\{node}" for node in project.areas)):
        raise Rejected(400, "TF51011: The specified area path does not exist.")
    ids = [
        item.id
        for item in indexed
        if item.id > int(after)
        and item.type in types
        and item.fields["System.TeamProject"] == project.name
        and item.fields["System.State"] not in states
        and f"{item.fields['System.AreaPath']}\\".startswith(f"{area}\\")
        and (not linked or any(link["rel"] == "Hyperlink" for link in item.relations))
    ]
    return {"workItems": [{"id": id_} for id_ in ids[:top]]}


def _tree(root, items, readings):
    blank = {"rel": None, "source": None} if readings.nulls_in_trees else {}
    rows = [blank | {"target": {"id": root}}] if root in items else []
    for row in rows:
        source = row["target"]
        children = [id_ for id_ in items[source["id"]].linked(CHILD) if id_ in items]
        rows += [{"rel": CHILD, "source": source, "target": {"id": id_}} for id_ in children]
    return rows


def _texts(listed):
    return [text[1:-1].replace("''", "'") for text in re.findall(_TEXT, listed or "")]
