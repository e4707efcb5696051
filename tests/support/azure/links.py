"""The stand-in's links, and what the operations of one patch do to them."""

import re
import zlib

from tests.support.azure.rejection import Rejected

PARENT, CHILD = "System.LinkTypes.Hierarchy-Reverse", "System.LinkTypes.Hierarchy-Forward"
PREDECESSOR, SUCCESSOR = "System.LinkTypes.Dependency-Reverse", "System.LinkTypes.Dependency-Forward"
RELATED = "System.LinkTypes.Related"
ARTIFACT = "ArtifactLink"
OTHER_END = {PARENT: CHILD, CHILD: PARENT, PREDECESSOR: SUCCESSOR, SUCCESSOR: PREDECESSOR, RELATED: RELATED}

_RESOURCES = {"hyperlink": "Hyperlink", "attachedfile": "AttachedFile"}


def target(link):
    return int(link["url"].rpartition("/")[2])


def identity(link):
    return link["rel"], link["url"]


def shuffled(relations, view="one"):
    """Neither the order in which they were added, nor the same in a read of one item and of many.

    A patch counts positions as a read of that one item shows them.
    """
    ordered = sorted(relations, key=lambda link: zlib.crc32(link["url"].partition("/_")[2].encode()))
    return ordered if view == "one" else ordered[::-1]


class LinkPatch:
    """`check` gives a new link as it would be stored, or rejects it."""

    def __init__(self, item, readings, via, check, new_id):
        self._item, self._readings, self._via, self._check, self._new_id = item, readings, via, check, new_id
        self._at_start = list(item.relations)

    def apply(self, op, path, value):
        position = re.fullmatch(r"(\d+)(/attributes/comment)?", path)
        if (op, path) == ("add", "-"):
            self._add(value)
        elif position and op == ("replace" if position[2] else "remove"):
            link = self._at(int(position[1]))
            self._comment(link, value) if position[2] else self._item.relations.remove(link)
        elif op == "remove" and self._via in self._readings.removal_by_identity:
            self._item.relations.remove(self._named(*path.split("/")))
        else:
            raise Rejected(400, f"The patch operation {op} /relations/{path} is not valid.")

    def _at(self, position):
        links = self._item.relations if self._readings.positions_shift else self._at_start
        if position >= len(links):
            raise Rejected(400, f"Index out of range for path /relations/{position}.")
        return links[position]

    def _named(self, kind, number):
        for link in self._item.relations:
            if link["rel"] == kind and kind in OTHER_END and str(target(link)) == number:
                return link
            if link["rel"] == _RESOURCES.get(kind) and str(link["attributes"]["id"]) == number:
                return link
        raise Rejected(400, f"The relation {kind}/{number} does not exist.")

    def _add(self, value):
        attributes = value.get("attributes", {})
        named = {"name"} if value["rel"] == ARTIFACT else set()
        if named - attributes.keys():
            raise Rejected(400, "An artifact link must have a name.")
        if unknown := attributes.keys() - {"comment", "id", *named}:
            raise Rejected(400, f"A relation has no attribute {min(unknown)}.")
        if "id" in attributes and self._readings.comment_by_id != "refused":
            link = self._named("hyperlink", str(attributes["id"]))
            if identity(link) != identity(value):
                raise Rejected(400, "The id is another link's.")
            if self._readings.comment_by_id == "changes":
                self._comment(link, attributes["comment"])
            return
        link = self._check(self._item, value)
        # Removing a link earlier in the same patch does not make room for it.
        if identity(link) in map(identity, [*self._at_start, *self._item.relations]):
            raise Rejected(400, "Relation already exists.", "RelationAlreadyExistsException")
        self._check_comment(attributes.get("comment", ""))
        if link["rel"] not in OTHER_END:
            link["attributes"]["id"] = self._new_id()
        self._item.relations.append(link)

    def _comment(self, link, text):
        self._check_comment(text)
        if text == link["attributes"].get("comment"):
            return
        attributes = link["attributes"] | {"comment": text}
        if "id" in attributes and not self._readings.comment_keeps_id:
            attributes["id"] = self._new_id()
        self._item.relations[self._item.relations.index(link)] = link | {"attributes": attributes}

    def _check_comment(self, text):
        if len(text) > (limit := self._readings.longest_comment):
            raise Rejected(400, f"A link's comment cannot be longer than {limit} characters.")
