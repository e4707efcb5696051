"""HTML as Markdown, with each table row on one line."""

import re
from collections.abc import Iterable

import nh3
from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from backlog_squad.core.errors import UsageError
from backlog_squad.intake.limits import ELEMENT_LIMIT, MARKUP_LIMIT, too_large, too_many

_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_TAGS = (nh3.ALLOWED_TAGS | {"section", "main", "tfoot", "title", "address"}) - {"span", "u"}
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*)")
_SELF_CLOSING = re.compile(
    "p|li|dt|dd|tr|td|th|thead|tbody|option|br|hr|img|input|meta|link|col|wbr|area|source|path|rect|circle|line"
    "|polygon|polyline|use|stop"
)
_MARKUP = re.compile(r"(?<=\S)\*|\*(?=\S)|\\|^#|^`(?=``)|<(?=[a-z!/])|&(?=#?\w+;)", re.MULTILINE)
_DEEPEST = 200
_WIDEST = 50


def html_to_markdown(html: str, source: str) -> str:
    if len(html) > MARKUP_LIMIT:
        raise too_large(source, MARKUP_LIMIT, "of HTML")
    if html.count("<") > ELEMENT_LIMIT:
        raise too_many(source, ELEMENT_LIMIT, "HTML tags")
    too_deep = UsageError(f"{source} has HTML nested too deeply to read. Save it as .docx or plain text.")
    if _depth(html) > _DEEPEST:
        raise too_deep
    # nh3 parses as a browser does, so the <li> and <td> that an author left open are closed.
    tidy = nh3.clean(
        html,
        tags=_TAGS,
        clean_content_tags={"script", "style", "svg", "template"},
        attributes={"a": {"href"}, "img": {"alt"}, "ol": {"start"}, "td": {"rowspan"}, "th": {"rowspan"}},
        link_rel=None,
    )
    try:
        soup = BeautifulSoup(tidy, "html.parser")
        _prepare(soup)
        converter = _Converter(heading_style="ATX", bullets="-", autolinks=False)
        return converter.convert_soup(soup).strip() + "\n"
    except RecursionError as error:
        raise too_deep from error


def _depth(html: str) -> int:
    """Parsing takes time quadratic in the depth, so it is measured first."""
    opened: list[str] = []
    for closing, name in (tag.groups() for tag in _TAG.finditer(html.lower())):
        if closing and name in opened:
            while opened.pop() != name:
                pass
        elif not closing and not _SELF_CLOSING.fullmatch(name):
            opened.append(name)
            if len(opened) > _DEEPEST:
                break
    return len(opened)


def _prepare(soup: BeautifulSoup) -> None:
    has_title = soup.h1 is not None
    for tag in soup.find_all(True):
        if tag.name == "title":
            tag.name = "p" if has_title else "h1"
        elif tag.name in ("header", "footer", "main", "aside", "address", "center", "summary", "nav"):
            tag.name = "div"
        elif tag.name in ("dt", "dd"):
            tag.name = "p"
        elif tag.name == "ol":
            start = _number(tag, "start")
            for number, item in enumerate(tag.find_all("li", recursive=False), start):
                item["value"] = str(number)
        elif tag.name == "table":
            _prepare_table(tag)


def _number(tag: Tag, attribute: str) -> int:
    value = str(tag.get(attribute, ""))
    return int(value) if value.isdecimal() and len(value) < 4 else 1


def _children(tags: Iterable[Tag], names: list[str]) -> list[Tag]:
    return [child for tag in tags for child in tag.find_all(names, recursive=False)]


def _prepare_table(table: Tag) -> None:
    groups = _children([table], ["thead", "tbody", "tfoot"])
    rows = _children(groups, ["tr"])
    cells = _children(rows, ["td", "th"])
    if len(cells) == 1 or (table.find([*_HEADINGS, "table"]) and len(cells) == len(rows)) or table.find("h1"):
        # It only frames the page or a note.
        for tag in (table, *groups, *rows, *cells):
            tag.name = "div"
        return
    spanned: dict[int, int] = {}
    for number, row in enumerate(rows):
        column = 0
        for cell in _children([row], ["td", "th"]):
            start = column
            while spanned.get(column, 0) > number and column < _WIDEST:
                column += 1
            cell["skip"] = str(column - start)
            spanned[column] = number + _number(cell, "rowspan")
            column += 1


class _Converter(MarkdownConverter):
    """The library's own rows and numbered items take quadratic time, and its cells lose their breaks."""

    def escape(self, text: str, parent_tags: set[str]) -> str:
        """Typed bullets and numbers are left alone, to be read as the lists that they are."""
        return _MARKUP.sub(r"\\\g<0>", text)

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        mark = f"{el['value']}. " if el.has_attr("value") else "- "
        return mark + text.strip().replace("\n", "\n" + " " * len(mark)) + "\n" if text.strip() else ""

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        lines = filter(None, map(str.strip, text.replace("|", "\\|").split("\n")))
        return f"{' |' * int(str(el.get('skip', '0')))} {'<br>'.join(lines)} |"

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"|{text}\n"

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        caption, bar, rows = text.partition("|")
        first, _, rest = (bar + rows).partition("\n")
        rule = "" if "table" in parent_tags else f"|{' --- |' * (first.count('|') - 1)}\n"
        return f"\n\n{caption}{first}\n{rule}{rest}\n\n"

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text.strip()}\n\n" if text.strip() else ""

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return " " if parent_tags.intersection(_HEADINGS) else "\n"

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        name = " ".join(re.findall(r"[^\s\[\]]+", str(el.get("alt", ""))))
        return f"![{name}]()"

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"^{text}" if text.strip("-").isdigit() else text
