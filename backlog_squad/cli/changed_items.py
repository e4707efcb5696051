"""What a run changed, as a tree of Features and Stories with their Tasks counted."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rich.style import Style
from rich.text import Text

from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.passage_names import PASSAGE_ID
from backlog_squad.core.messages import tr, tr_list, tr_plural, translatable
from backlog_squad.core.text import shorten
from backlog_squad.formats.marker import field_names
from backlog_squad.formats.result import Action, Change, RunResult

_STYLES = {ItemType.FEATURE: "bold magenta", ItemType.STORY: "cyan", ItemType.TASK: "yellow"}
_ACTIONS: dict[Action, tuple[str, str]] = {
    "create": (translatable("create"), "green"),
    "update": (translatable("update"), "blue"),
    "conflict": (translatable("conflict"), "bold red"),
    "obsolete": (translatable("obsolete"), "red"),
    "adopt": (translatable("adopt"), "green"),
    "remove": (translatable("remove"), ""),
    "spare": (translatable("spare"), ""),
    "release": (translatable("release"), ""),
}


def is_news(change: Change) -> bool:
    """A conflict that only still stands is no change."""
    return bool(change.fields) if change.action == "conflict" else change.action != "unchanged"


def undo_line(change: Change) -> Text:
    word, style = _ACTIONS.get(change.action, (change.action, ""))
    action = tr("revert") if change.action == "update" else tr(word)
    reason = f"  ({change.reason})" if change.reason else ""
    return Text.assemble((f"{action:<7} ", style), change.title, (reason, "dim"))


def tree_lines(result: RunResult) -> list[Text]:
    """Outside a preview, only what is really on the board, under the parent that it has there."""
    changes = {change.key: change for change in result.changes if is_news(change)}
    present = [i for i in result.backlog.items if i.key in result.placed or (result.preview and i.live)]
    keys = {item.key for item in present}
    children: dict[str | None, list[Item]] = defaultdict(list)
    tasks: dict[str, Counter[Action]] = defaultdict(Counter)
    for item in present:
        parent = result.placed.get(item.key, item).parent_key
        if item.type is not ItemType.TASK or not parent or parent not in keys:
            children[parent if parent in keys else None].append(item)
        elif change := changes.get(item.key):
            tasks[parent]["update" if change.action == "conflict" else change.action] += 1

    # On a first run everything is new, and to say so on each line would be noise.
    all_new = not result.preview and all(change.action == "create" for change in result.changes)

    def has_news(item: Item) -> bool:
        return item.key in changes or item.key in tasks or any(map(has_news, children[item.key]))

    def walk(parent: str | None, indent: str) -> Iterator[Text]:
        shown = list(filter(has_news, children[parent]))
        for item in shown:
            last = item is shown[-1]
            branch, below = ("", "") if parent is None else ("└─ ", "   ") if last else ("├─ ", "│  ")
            change = None if all_new else changes.get(item.key)
            line = _item_line(item, result, change, tasks.get(item.key, Counter()))
            yield Text(indent + branch, style="") + line
            placed = result.placed.get(item.key)
            if parent is None and placed and placed.url.startswith("http"):
                yield Text(placed.url, "dim")
            yield from walk(item.key, indent + below)

    return list(walk(None, ""))


def _item_line(item: Item, result: RunResult, change: Change | None, tasks: Counter[Action]) -> Text:
    """The title comes last, since a narrow terminal cuts the end of the line."""
    placed = result.placed.get(item.key)
    line = Text()
    line.append(item.type.label, _STYLES[item.type])
    if placed:
        line.append(f" #{placed.id}", Style(link=placed.url or None, dim=True))
    if change:
        word, style = _ACTIONS[change.action]
        detail = change.reason or field_names(change.fields)
        line.append(f" ({tr(word)}{f': {detail}' if detail else ''})", style)
    elif item.status == "obsolete" or item.adopted:
        line.append(f" ({tr('adopted') if item.status == 'active' else tr('obsolete')})", "dim")
    if item.type is ItemType.STORY and (
        ids := [i for i in item.requirement_ids if not PASSAGE_ID.fullmatch(i)]
    ):
        line.append(f" [{tr_list(ids, 4)}]", "dim")
    if tasks:
        line.append(f" ({', '.join(_counted(*each) for each in tasks.items())})", _STYLES[ItemType.TASK])
    line.append(f" {shorten((placed or item).title, 120)}")
    return line


def _counted(action: Action, n: int) -> str:
    if action == "create":
        return tr_plural("+{n} Task", "+{n} Tasks", n)
    if action == "obsolete":
        return tr_plural("{n} Task obsolete", "{n} Tasks obsolete", n)
    return tr_plural("{n} Task revised", "{n} Tasks revised", n)
