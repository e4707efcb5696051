"""One step's tab: what is happening, and then what the step produced."""

from markdown_it import MarkdownIt
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Markdown, Static, TabPane, Tree
from textual.widgets.tree import TreeNode

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import STAGE_OF, Item, ItemType, Stage
from backlog_squad.core.messages import tr, tr_list, tr_plural
from backlog_squad.core.text import printable
from backlog_squad.tui.text import plain

_STYLES = {ItemType.FEATURE: "bold magenta", ItemType.STORY: "cyan", ItemType.TASK: "yellow"}
_LIVE_CHARACTERS = 4000
_VIEWS = ("live", "prose", "items")


class StepPane(TabPane):
    def __init__(self, title: str, number: int) -> None:
        super().__init__(title, id=f"step-{number}", disabled=True)
        self.text = ""
        """What is on show, to be copied."""
        self._view = "live"

    def compose(self) -> ComposeResult:
        yield Static(classes="heading")
        with VerticalScroll(classes="live"):
            yield Static()
        with VerticalScroll(classes="prose"):
            # Textual drops whatever parses as HTML, such as the end of List<Order>.
            yield Markdown(open_links=False, parser_factory=lambda: MarkdownIt("gfm-like", {"html": False}))
        tree: Tree[Item] = Tree("", classes="items")
        tree.show_root, tree.guide_depth, tree.auto_expand = False, 3, False
        yield tree
        with VerticalScroll(classes="items detail"):
            yield Static()

    def on_mount(self) -> None:
        self._show("live")
        self.set_heading("")

    def begin(self) -> None:
        self.text = ""
        self._show("live")
        self.stream("")
        self.set_heading("")

    def stream(self, text: str) -> None:
        """Only the end is drawn, since it is all drawn again for every piece that arrives."""
        if self._view == "live":
            self.text += printable(text)
            self.query_one(".live Static", Static).update(plain(self.text[-_LIVE_CHARACTERS:]))
            self.query_one(".live").scroll_end(animate=False)

    def set_heading(self, text: str) -> None:
        heading = self.query_one(".heading", Static)
        heading.update(plain(text))
        heading.display = bool(text)

    async def show_prose(self, markdown: str) -> None:
        self.text = printable(markdown)
        await self.query_one(Markdown).update(self.text)
        # A table cell's tooltip is its text read as markup.
        for widget in self.query("Markdown *"):
            widget.tooltip = None
        self._show("prose")

    def show_items(self, backlog: Backlog, stage: Stage, above: str = "") -> None:
        """The tree down to that stage's level."""
        tree: Tree[Item] = self.query_one(Tree)
        levels = list(Stage)[: list(Stage).index(stage) + 1]
        nodes: dict[str | None, TreeNode[Item]] = {None: tree.clear().root}
        items = [item for item in backlog.items if item.live and STAGE_OF[item.type] in levels]
        for item in (item for item in items if item.parent_key in nodes):
            branch = STAGE_OF[item.type] is not stage
            nodes[item.key] = nodes[item.parent_key].add(_label(item), item, expand=True, allow_expand=branch)
        heading = "\n".join(filter(None, [above, _coverage(backlog, stage) if backlog.requirements else ""]))
        self.text = printable("\n\n".join([heading, *map(_in_full, items)]))
        self.set_heading(heading)
        self._show("items")
        self._detail(next((item for item in items if STAGE_OF[item.type] is stage), None))

    def scroll_by_page(self, direction: int) -> None:
        view = self.query_one(".detail" if self._view == "items" else f".{self._view}")
        view.scroll_relative(y=direction * max(view.size.height - 1, 1), animate=False)

    def move(self, direction: int) -> None:
        if self._view != "items":
            self.query_one(f".{self._view}").scroll_relative(y=direction, animate=False)
        elif direction > 0:
            self.query_one(Tree).action_cursor_down()
        else:
            self.query_one(Tree).action_cursor_up()

    def on_tree_node_highlighted(self, event: Tree.NodeHighlighted[Item]) -> None:
        self._detail(event.node.data)

    def _detail(self, item: Item | None) -> None:
        self.query_one(".detail Static", Static).update(plain(_in_full(item) if item else ""))
        self.query_one(".detail").scroll_home(animate=False)

    def _show(self, view: str) -> None:
        self._view = view
        for name in _VIEWS:
            self.query(f".{name}").set(display=name == view)


def _label(item: Item) -> Text:
    ids = "" if item.type is ItemType.TASK else f"  {tr_list(item.requirement_ids, 4)}"
    return Text.assemble((item.type.label, _STYLES[item.type]), plain(f" {item.title}"), plain(ids, "dim"))


def _in_full(item: Item) -> str:
    heading = f"{item.type.label} {item.key}: {item.title}  [{', '.join(item.requirement_ids)}]"
    parts = [heading, item.description, item.criteria, item.contract]
    parts += [tr("Assumed: {text}", text=text) for text in item.assumptions] + [
        tr("Open: {text}", text=text) for text in item.questions
    ]
    return "\n".join(filter(None, parts))


def _coverage(backlog: Backlog, stage: Stage) -> str:
    holder, coverage = ItemType.STORY, backlog.coverage()
    missing = coverage.missing
    if stage is Stage.FEATURES:
        held = {id_ for feature in backlog.live(ItemType.FEATURE) for id_ in feature.requirement_ids}
        holder, missing = ItemType.FEATURE, tuple(r.id for r in backlog.wanted() if r.id not in held)
    lacking = "; " + tr("missing {ids}", ids=tr_list(missing, 8)) if missing else ""
    held_text = tr_plural(
        "{held} of {n} requirement is in a {holder}",
        "{held} of {n} requirements are in a {holder}",
        coverage.total,
        held=coverage.total - len(missing),
        holder=holder.label,
    )
    return held_text + lacking
