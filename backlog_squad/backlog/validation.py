"""Whether an item is valid. Each rule is a function that gives the mistake, or "" if there is none.

The agents' registry asks the rules about one item at a time. `apply` and the table ask `mistakes`.
The rules that only an agent can break are worded in English alone.
"""

from collections import Counter
from collections.abc import Collection, Container, Sequence

from backlog_squad.backlog.areas import Areas, by_area
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.capacity import room
from backlog_squad.backlog.coverage import accounted_for
from backlog_squad.backlog.item import PARENT_TYPE, TITLE_LIMIT, Item, ItemType, utf16_length
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.spec import Requirement
from backlog_squad.core.text import fold, listed, printable, shorten

TitleClaim = tuple[str | None, str]


def title_mistake(title: str) -> str:
    if not title.strip():
        return tr("title is missing")
    if (length := utf16_length(title)) > TITLE_LIMIT:
        return tr(
            "the title has {length} characters, and the limit is {limit}", length=length, limit=TITLE_LIMIT
        )
    return tr("the title must be one line of text") if "\n" in title or printable(title) != title else ""


def title_claim(parent_key: str | None, title: str) -> TitleClaim:
    """Two editable items with the same claim are twins. A closed item's successor may share its title."""
    return parent_key, fold(title)


def twin_mistake(item: Item, holder: str | None) -> str:
    """`holder` is the key of the first item with the same `title_claim`."""
    if holder in (None, item.key):
        return ""
    return tr("it duplicates {key}, which has the same title and parent", key=holder)


def parent_mistake(kind: ItemType, key: str | None, parent: Item | None, field: str = "parent_key") -> str:
    """`parent` is the item that `key` names, and `field` is where the writer gave that key."""
    if kind is ItemType.FEATURE:
        return tr("a feature has no {field}", field=field) if key else ""
    if not parent and key:
        return tr("{field} {key} does not exist", field=field, key=shorten(key, 30))
    if not parent:
        return tr("{field} is missing", field=field)
    if parent.type is not PARENT_TYPE[kind]:
        return tr(
            "{key} is a {found}, and a {kind} goes under a {wanted}",
            key=key,
            found=parent.type,
            kind=kind,
            wanted=PARENT_TYPE[kind],
        )
    return ""


def citation_mistake(item: Item, known: Container[str]) -> str:
    if unknown := [shorten(id_, 30) for id_ in item.requirement_ids if id_ not in known]:
        return _not_in_the_spec(unknown)
    return "" if item.requirement_ids or item.type is ItemType.TASK else tr("requirement_ids is missing")


def feature_mistake(item: Item, parent: Item | None, placed: Container[str]) -> str:
    """A Story's Feature must cite what it does, or the next run would move the Story elsewhere.

    Only the requirements in `placed` count: any other may yet be given to this Feature.
    """
    if not parent or (item.type, parent.type) != (ItemType.STORY, ItemType.FEATURE):
        return ""
    held = parent.requirement_ids if parent.status == "active" else ()
    foreign = [id_ for id_ in item.requirement_ids if id_ in placed and id_ not in held]
    return tr("{ids} is not a requirement of its feature", ids=tr_list(foreign)) if foreign else ""


def growth_mistake(item: Item, before: Item | None, children: Sequence[Item]) -> str:
    """A Feature's first Stories are few, whatever it cites. After that, they grow with its requirements."""
    if not (before and children and item.type is ItemType.FEATURE):
        return ""
    free = room(before.requirement_ids, children)
    if len(set(item.requirement_ids) - set(before.requirement_ids)) <= free:
        return ""
    return f"it has room for {free} more requirements, so put the rest in a new feature"


def area_mistake(item: Item, before: Item | None, areas: Areas) -> str:
    """A Feature belongs to one team. One that was mixed before the areas were set may stay as it is."""
    groups = by_area(item.requirement_ids, areas)
    if len(groups) < 2 or (before and groups.keys() <= by_area(before.requirement_ids, areas).keys()):
        return ""
    parts = "; ".join(f"{listed(ids)} to {area or 'this team'}" for area, ids in groups.items())
    return f"its requirements go to different areas ({parts}), so give each area a feature of its own"


def path_mistake(path: str) -> str:
    inside = path and not path.startswith(("/", "~")) and ":" not in path and ".." not in path.split("/")
    return "" if inside else f"{shorten(path, 120)} is not a path inside the repository"


def may_be_dismissed(requirement: Requirement | None) -> bool:
    return bool(requirement and not requirement.labelled)


def mistakes(backlog: Backlog, published: Collection[str] = ()) -> list[str]:
    """Everything that is wrong in a backlog that a person has edited.

    Two items whose keys are `published` may share a title: reviving or reopening one can do that.
    """
    items = backlog.by_key()
    known = {requirement.id: requirement for requirement in backlog.requirements}
    placed = accounted_for(backlog.live(ItemType.FEATURE)) | backlog.dismissed.keys()
    keys = Counter(item.key for item in backlog.items)
    found = [tr("{key}: this key is used {n} times", key=key, n=n) for key, n in keys.items() if n > 1]
    if not backlog.name.strip():
        found.append(tr("name: the backlog must have one"))
    holders: dict[TitleClaim, str] = {}
    adopted = Counter(item.adopted for item in backlog.items)
    for item in backlog.items:
        parent = items.get(item.parent_key or "")
        own = [title_mistake(item.title), parent_mistake(item.type, item.parent_key, parent)]
        if item.adopted:
            own = _adoption_mistakes(item, parent, adopted[item.adopted])
        elif parent and parent.adopted and item.type is ItemType.TASK:
            own.append(tr("{key} is adopted, so its Tasks are its authors' to write", key=parent.key))
        if item.status == "active":
            own.append(citation_mistake(item, known))
        if item.editable:
            holder = holders.setdefault(title_claim(item.parent_key, item.title), item.key)
            if holder not in published or item.key not in published:
                own.append(twin_mistake(item, holder))
            if (
                item.type is ItemType.STORY
                and parent
                and parent.status != "active"
                and parent.key not in published
            ):
                own.append(
                    tr(
                        "its feature {key} is {status}; move or drop it too",
                        key=parent.key,
                        status=parent.status,
                    )
                )
            own.append(feature_mistake(item, parent, placed))
        found += [f"{item.key}: {mistake}" for mistake in own if mistake]
    asked = {question.id for question in backlog.questions}
    found += [
        tr("questions: {id} is answered, so it must stay", id=id_)
        for id_ in backlog.answers()
        if id_ not in asked
    ]
    found += [
        f"questions: {_not_in_the_spec(unknown)}"
        for question in backlog.questions
        if (unknown := [shorten(id_, 30) for id_ in question.requirement_ids if id_ not in known])
    ]
    wrong = (id_ for id_ in backlog.dismissed if not may_be_dismissed(known.get(id_)))
    return found + [tr("dismissed: {id} is not a passage without an id", id=id_) for id_ in wrong]


def _not_in_the_spec(ids: Sequence[str]) -> str:
    return tr("{ids} is not a requirement of the spec", ids=tr_list(ids))


def _adoption_mistakes(item: Item, parent: Item | None, times: int) -> list[str]:
    """People's Stories need no Feature, and their titles are as they are."""
    return [
        tr("only a feature or a story can be adopted") if item.type is ItemType.TASK else "",
        tr("#{id} is adopted {n} times", id=item.adopted, n=times) if times > 1 else "",
        parent_mistake(item.type, item.parent_key, parent) if item.parent_key else "",
    ]
