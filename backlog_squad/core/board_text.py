"""A field's HTML, as a board's editor saves it, turned back into an item's plain text. No markup survives."""

import re
from html.parser import HTMLParser

_PARAGRAPHS = {"p", "ul", "ol", "table", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"div", "li", "tr"}
_UNSEEN = {"script", "style"}
_SPACE = re.compile(r"[ \t\r\n]+")


def board_text(html: str) -> str:
    reader = _Reader()
    # Word leaves <![if ...]> behind, and Python's parser raises on the forms of it that it does not know.
    reader.feed(html.replace("<![", "<! ["))
    reader.close()
    text = "\n".join(line.rstrip() for line in "".join(reader.parts).replace("\xa0", " ").split("\n"))
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n")


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts = ["\n"]
        self._in_code = self._unseen = False
        self._link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._break_at(tag)
        self._unseen = tag in _UNSEEN
        if tag == "a":
            self._link = dict(attrs).get("href") or ""
        elif tag == "img":
            self.parts.append(f"[{dict(attrs).get('alt') or 'image'}]")
        elif tag == "pre":
            self._in_code = True
        if opening := {"br": "\n", "li": "- ", "tr": "| ", "pre": "```\n"}.get(tag):
            self.parts.append(opening)

    def handle_endtag(self, tag: str) -> None:
        self._unseen = False
        self._break_at(tag)
        if tag in ("td", "th"):
            self.parts.append(" | ")
        elif tag == "pre" and self._in_code:
            self._in_code = False
            self.parts.append("```\n")
        elif tag == "a" and self._link.startswith(("https://", "http://")) and self._link != self.parts[-1]:
            self.parts.append(f" ({self._link})")

    def handle_data(self, data: str) -> None:
        if not self._in_code:
            data = _SPACE.sub(" ", data)
            data = data.lstrip(" ") if self.parts[-1].endswith(("\n", " ")) else data
        if data and not self._unseen:
            self.parts.append(data)

    def _break_at(self, tag: str) -> None:
        if self.parts[-1] in ("- ", "| ", " | ") and tag in ("p", "div"):
            return  # Editors wrap the text of a list item or a cell in one of these.
        if tag in _PARAGRAPHS:
            self.parts.append("\n\n")
        elif tag in (*_LINES, "pre") and not self.parts[-1].endswith("\n"):
            self.parts.append("\n")
