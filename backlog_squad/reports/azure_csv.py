"""The CSV that Azure Boards imports: a row for each item, with its depth shown by its title's column."""

import csv
import io
import re
from collections.abc import Mapping

from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import printable, shorten
from backlog_squad.formats.board import Layout, Values
from backlog_squad.formats.marker import Field
from backlog_squad.reports.view import View

ROWS_PER_FILE = 1000
"""The most that one import takes."""

_ESTIMATE_HEADERS = {
    "User Story": "Story Points",
    "Product Backlog Item": "Effort",
    "Issue": "Effort",
    "Requirement": "Size",
}
# Where the list separator is a semicolon, as in Brazil, a spreadsheet starts a cell after each one.
_FORMULA = re.compile(r"""(?:^|(?<=;))[\s"]*[=+\-@＝＋－＠][\s"=+\-@＝＋－＠]*""")


def csv_parts(view: View, layout: Layout, fields_html: Mapping[str, Values]) -> list[str]:
    """As few files as the import's limit allows, each holding whole Features."""
    headers = {
        Field.DESCRIPTION: "Description",
        Field.CRITERIA: "Acceptance Criteria",
        Field.ESTIMATE: _ESTIMATE_HEADERS.get(layout[ItemType.STORY].name),
        Field.PRIORITY: "Priority",
    }
    # The import refuses a column that the process does not have.
    held = {name for kind in layout.values() for name in kind.fields}
    columns = {name: header for name, header in headers.items() if header and name in held}

    with_hours = any(task.estimate for task in view.backlog.live(ItemType.TASK))

    def row(depth: int, item: Item) -> list[str]:
        titles = ["", "", ""]
        titles[depth] = _plain_cell(view.title(item))
        values = dict(fields_html[item.key])
        # A Task's estimate is hours, and no Task has the field for points.
        hours = values.pop(Field.ESTIMATE, "") if item.type is ItemType.TASK else ""
        fields = [_html_cell(values.get(name, "")) for name in columns] + [hours] * with_hours
        return [_plain_cell(layout[item.type].name), *titles, *fields]

    parts: list[list[list[str]]] = [[]]
    # An import creates every row, and people's own items are on the board already.
    for tree in view.live_trees(adopted=False):
        if len(tree) > ROWS_PER_FILE:
            raise UsageError(
                tr(
                    '"{title}" has {count} items, and Azure Boards imports at most {rows_per_file} '
                    "from one file. Split that Feature, or write the backlog with `run`.",
                    title=shorten(tree[0][1].title, 60),
                    count=len(tree),
                    rows_per_file=ROWS_PER_FILE,
                )
            )
        if len(parts[-1]) + len(tree) > ROWS_PER_FILE:
            parts.append([])
        parts[-1] += [row(depth, item) for depth, item in tree]
    header = ["Work Item Type", "Title 1", "Title 2", "Title 3", *columns.values()]
    header += ["Remaining Work"] * with_hours
    return [_written([header, *rows]) for rows in parts]


def _plain_cell(text: str) -> str:
    return _FORMULA.sub(r"'\g<0>", " ".join(printable(text).split()))


def _html_cell(html: str) -> str:
    """One line, in which character references stand for whatever could start a formula."""
    line = printable(html).replace("\n", "&#10;").replace("\t", "&#9;")
    return _FORMULA.sub(lambda start: "".join(f"&#{ord(character)};" for character in start[0]), line)


def _written(rows: list[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
