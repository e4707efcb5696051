"""The stand-in's work items, and the rules by which a patch changes them."""

import html
import re
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from urllib.parse import unquote

from tests.support.azure.discussion import ACCOUNT, Comment
from tests.support.azure.links import (
    ARTIFACT,
    OTHER_END,
    PARENT,
    PREDECESSOR,
    LinkPatch,
    identity,
    shuffled,
    target,
)
from tests.support.azure.processes import HTML, NUMBERS, FieldRule, build_process
from tests.support.azure.rejection import Rejected

PROJECT_ID = "6ce954b1-ce1f-45d1-b94d-e6bf2464ba2c"
LONGEST_TEXT = 1_000_000
MOST_LINKS = 1000

_HIDDEN = re.compile(r"<!--.*?-->|<(script|style)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
_PIECE = re.compile(r"<(/?)([A-Za-z][\w-]*)[^<>]*>|[^<]+|<")
_BLOCKS = {"p", "div", "li", "ul", "ol", "h1", "h2", "h3", "h4", "td"}
_KEPT = _BLOCKS | {"a", "b", "i", "u", "em", "strong", "span", "br", "pre", "code", "img", "table", "tr"}


@dataclass
class WorkItem:
    id: int
    rev: int = 0
    fields: dict = field(default_factory=dict)
    relations: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    markdown: set = field(default_factory=set)
    updates: list = field(default_factory=list)

    @property
    def type(self):
        return self.fields["System.WorkItemType"]

    @property
    def title(self):
        return self.fields["System.Title"]

    @property
    def tags(self):
        return split_tags(self.fields.get("System.Tags", ""))

    @property
    def parent(self):
        return next(iter(self.linked(PARENT)), None)

    def linked(self, rel):
        return sorted(target(link) for link in self.relations if link["rel"] == rel)

    def ordered_relations(self):
        return shuffled(self.relations)


def split_tags(text):
    return [tag.strip() for tag in re.split("[;,]", text) if tag.strip()]


def rewrite_html(text):
    """Comments, scripts and unknown tags go, entities are respelled, and blocks end with a space."""

    def piece(found):
        if not found[2]:
            return html.escape(html.unescape(found[0])).replace("&#x27;", "'").replace("\xa0", "&nbsp;")
        name = found[2].lower()
        return "" if name not in _KEPT else f" </{name}>" if found[1] and name in _BLOCKS else found[0]

    return _PIECE.sub(piece, _HIDDEN.sub("", text))


class Project:
    def __init__(self, name, process, base, readings):
        self.readings = readings
        self.name = name
        self.base = base
        self.process = build_process(process)
        self.items = {}
        self.recycled = {}
        self.files = {}
        self.uploaders = {}
        """File id to the only account that may read it, until it is attached."""
        self.tags = {}
        self.areas = ["Payments", "Payments\\Refunds", "Operações"]
        self.iterations = ["Sprint 1", "Sprint 2"]
        self.may_create_tags = True
        self.last_link_id = 65_000
        self.last_id = 100
        self.last_comment_id = 5000
        self.comment_edits = 0

    def add_field(self, type_name, reference, **rule):
        self.process.types[type_name].fields[reference] = FieldRule(**rule)

    def item_url(self, item_id):
        return f"{self.base}/{PROJECT_ID}/_apis/wit/workItems/{item_id}"

    def get(self, item_id):
        if item_id not in self.items:
            raise Rejected(404, f"TF401232: Work item {item_id} does not exist, or you cannot read it.")
        return self.items[item_id]

    def create(self, type_name, patch, *, validate_only=False):
        type_ = self.process.types.get(type_name)
        if not type_ or type_.disabled:
            raise Rejected(404, f"VS402323: Work item type {type_name} does not exist in this project.")
        fields = {name: rule.default for name, rule in type_.fields.items() if rule.default is not None}
        fields |= dict.fromkeys(("System.TeamProject", "System.AreaPath", "System.IterationPath"), self.name)
        fields["System.WorkItemType"] = type_name
        before = WorkItem(self.last_id + 1)
        after = self._patched(replace(before, fields=fields), patch, "single")
        if validate_only:
            return after
        self.last_id += 1
        return self._commit(before, after)

    def update(self, item_id, patch, *, via="single", validate_only=False):
        before = self.get(item_id)
        after = self._patched(before, patch, via)
        return after if validate_only else self._commit(before, after)

    def delete(self, item_id):
        item = self.get(item_id)
        for link in item.relations:
            self._unlink_other_end(item, link)
        self.recycled[item_id] = self.items.pop(item_id)

    def restore(self, item_id):
        item = self.items[item_id] = self.recycled.pop(item_id)
        item.relations = [r for r in item.relations if r["rel"] not in OTHER_END or target(r) in self.items]
        for link in item.relations:
            self._link_other_end(item, link)

    def change_comment(self, item_id, comment_id, **changes):
        item = self.get(item_id)
        comment = next(comment for comment in item.comments if comment.id == comment_id)
        self.comment_edits += 1
        vars(comment).update(changes, version=comment.version + 1, modified=self._now())
        item.fields.pop("System.History", None)
        item.rev += 1

    def _now(self):
        """A minute passes with each comment, and with each change to one."""
        return datetime(2026, 1, 1, 9) + timedelta(minutes=self.last_comment_id - 5000 + self.comment_edits)

    def new_link_id(self):
        self.last_link_id += 1
        return self.last_link_id

    def _patched(self, before, patch, via):
        item = replace(
            before,
            fields=dict(before.fields),
            relations=before.ordered_relations(),
            markdown=set(before.markdown),
        )
        item.fields.pop("System.History", None)
        touched, links = set(), LinkPatch(item, self.readings, via, self._link, self.new_link_id)
        for operation in patch:
            op, path, value = operation["op"], operation["path"], operation.get("value")
            section, _, name = path[1:].partition("/")
            if op == "test":
                self._test(item, path, value)
            elif section == "fields":
                if name in touched:
                    raise Rejected(400, f"VS403691: A field cannot be updated more than once: {name}.")
                touched.add(name)
                self._set(item, op, name, value)
            elif section == "multilineFieldsFormat" and value == "Markdown":
                item.markdown.add(name)
            elif section == "relations":
                links.apply(op, name, value)
            elif (op, path) != ("add", "/id"):
                raise Rejected(400, f"The patch operation {op} {path} is not valid.")
        self._check_rules(item)
        self._check_link_counts(item, before)
        return item

    def _test(self, item, path, value):
        if path != "/rev":
            raise Rejected(400, f"Unable to evaluate the path {path}.")
        if item.rev != value:
            message = f"VS403351: Test Operation for path {path} failed."
            raise Rejected(412, message, "TestPatchOperationFailedException")

    def _set(self, item, op, name, value):
        if name not in self.process.types[item.type].fields:
            raise Rejected(400, f"TF51535: Cannot find field {name}.")
        if op == "remove" or value == "":
            item.fields.pop(name, None)
            return
        if name in NUMBERS:
            try:
                value = float(value)
            except ValueError:
                raise Rejected(400, f"TF401326: Invalid value for {name}.", ReferenceName=name) from None
        elif name in HTML:
            if len(value) > LONGEST_TEXT:
                raise Rejected(400, f"The value of {name} is longer than {LONGEST_TEXT} characters.")
            value = value if name in item.markdown else rewrite_html(value)
        elif name == "System.Tags":
            value = self._tag_list([*(item.tags if op == "add" else ()), *split_tags(value)])
        elif name in ("System.AreaPath", "System.IterationPath"):
            nodes = self.areas if name == "System.AreaPath" else self.iterations
            if value not in (self.name, *(f"{self.name}\\{node}" for node in nodes)):
                raise Rejected(400, f"TF401347: Invalid tree name given for field '{name}'.")
        elif isinstance(value, str) and len(value.encode("utf-16-le")) > 2 * 255:
            raise Rejected(400, f"TF401324: The value of {name} is longer than 255 characters.")
        item.fields[name] = value

    def _tag_list(self, tags):
        if not self.may_create_tags and any(tag.lower() not in self.tags for tag in tags):
            raise Rejected(403, "TF401289: The current user does not have permissions to create tags.")
        return "; ".join(sorted({self.tags.get(tag.lower(), tag) for tag in tags}, key=str.lower))

    def _link(self, item, value):
        rel, url, attributes = value["rel"], value["url"], dict(value.get("attributes", {}))
        if rel in OTHER_END:
            url = self.item_url(self.get(target(value)).id)
            if rel == PARENT and item.parent:
                raise Rejected(400, "TF201036: A work item can have only one Parent link.")
            if rel in (PARENT, PREDECESSOR) and self._reaches(target(value), item.id, rel):
                raise Rejected(400, "TF201035: Adding this link would result in a circular relationship.")
        elif rel == "AttachedFile":
            file_id = unquote(url.partition("?")[0].rpartition("/")[2])
            if file_id not in self.files:
                raise Rejected(400, f"The attachment {file_id} does not exist.")
            url = f"{self.base}/{PROJECT_ID}/_apis/wit/attachments/{file_id}"
            attributes["name"] = self.files[file_id][0]
        elif rel not in ("Hyperlink", ARTIFACT):
            raise Rejected(400, f"Unknown relation type {rel}.")
        return {"rel": rel, "url": url, "attributes": attributes}

    def _reaches(self, start, goal, rel):
        seen, frontier = set(), {start}
        while frontier and goal not in frontier:
            seen |= frontier
            frontier = {next_ for id_ in frontier for next_ in self.items[id_].linked(rel)} - seen
        return bool(frontier)

    def _check_link_counts(self, item, before):
        """A link between two items counts at both ends."""
        had = set(map(identity, before.relations))
        added = [link for link in item.relations if identity(link) not in had]
        counts = [len(self.items[target(link)].relations) + 1 for link in added if link["rel"] in OTHER_END]
        if added and max([len(item.relations), *counts]) > MOST_LINKS:
            raise Rejected(400, f"A work item cannot have more than {MOST_LINKS} links.")

    def _check_rules(self, item):
        for name, rule in self.process.types[item.type].fields.items():
            value = item.fields.get(name)
            if value is None and rule.required and name not in ("System.AreaId", "System.IterationId"):
                broken = "Required, InvalidEmpty"
            elif value is not None and rule.allowed and str(value) not in map(str, rule.allowed):
                broken = "InvalidListValue"
            else:
                continue
            message = f"TF401320: Rule Error for field {name.rpartition('.')[2]}. Error code: {broken}."
            errors = [{"fieldReferenceName": name}]
            raise Rejected(400, message, "RuleValidationException", RuleValidationErrors=errors)

    def _commit(self, before, after):
        had, has = ({identity(link): link for link in item.relations} for item in (before, after))
        added = [link for name, link in has.items() if name not in had]
        removed = [link for name, link in had.items() if name not in has]
        commented = [link for name, link in has.items() if had.get(name, link) != link]
        self.uploaders = {
            id_: account
            for id_, account in self.uploaders.items()
            if not any(link["url"].endswith(id_) for link in added)
        }
        for link in removed:
            self._unlink_other_end(after, link)
        for link in added:
            self._link_other_end(after, link)
        old = {name: value for name, value in before.fields.items() if name != "System.History"}
        changed = {
            name: {"oldValue": old.get(name), "newValue": after.fields.get(name)}
            for name in old.keys() | after.fields.keys()
            if old.get(name) != after.fields.get(name)
        }
        own_links = any(link["rel"] not in OTHER_END for link in (*added, *removed))
        own_links |= bool(commented) and self.readings.comment_moves_rev
        if changed or own_links or after.markdown != before.markdown:
            after.rev += 1
            if text := after.fields.get("System.History"):
                self.last_comment_id += 1
                after.comments.append(Comment(self.last_comment_id, after.rev, text, ACCOUNT, self._now()))
            self.tags |= {tag.lower(): tag for tag in after.tags}
        update = {"id": len(after.updates) + 1, "rev": after.rev, "fields": changed}
        if self.readings.comment_keeps_id:
            links = {"added": added, "removed": removed, "updated": commented}
        else:
            links = {"added": added + commented, "removed": removed + [had[identity(c)] for c in commented]}
        if links := {how: listed for how, listed in links.items() if listed}:
            update["relations"] = links
        after.updates.append(update)
        # The object stays the same, so that a test may hold on to an item.
        vars(before).update(vars(after))
        self.items[before.id] = before
        return before

    def _link_other_end(self, item, link):
        if link["rel"] in OTHER_END:
            back = {"rel": OTHER_END[link["rel"]], "url": self.item_url(item.id), "attributes": {}}
            self.items[target(link)].relations.append(back)

    def _unlink_other_end(self, item, link):
        if link["rel"] in OTHER_END:
            other, back = self.items[target(link)], (OTHER_END[link["rel"]], self.item_url(item.id))
            other.relations = [r for r in other.relations if (r["rel"], r["url"]) != back]
