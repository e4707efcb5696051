"""A page's footnotes. Each tool names them its own way, but all link a mark to a block that links back."""

import re
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MARK = re.compile(r"\[?(?:\d{1,4}|[ivx]{1,6}|[*†‡])\]?")
_HOLDERS = ("li", "div", "aside", "p")


def find_footnotes(page: LexborHTMLParser) -> tuple[dict[int, LexborNode], set[int]]:
    """Each note by the link that cites it, and the elements that are then not to be read where they stand."""
    citing: dict[str, LexborNode] = {}
    notes: dict[int, LexborNode] = {}
    elsewhere: set[int] = set()
    for link in page.css("a[href^='#']"):
        cite = citing.pop(_target(link), None)
        note = _note_around(link, _target(cite)) if cite else None
        if cite and note and note.mem_id not in {tag.mem_id for tag in ancestors(cite)}:
            if note.mem_id not in elsewhere:
                notes[cite.mem_id] = note
                elsewhere |= {note.mem_id, link.mem_id}
        elif _is_mark(link):
            for tag in (link, *ancestors(link)[:1]):
                if tag.tag in ("a", "sup") and (name := tag.id or tag.attrs.get("name")):
                    citing[name] = link
    return notes, elsewhere


def _target(link: LexborNode) -> str:
    return unquote(link.attrs["href"] or "")[1:]


def _is_mark(link: LexborNode) -> bool:
    """Two clauses that cite each other by number also link both ways, but not raised or in brackets."""
    text = link.text(strip=True)
    if not _MARK.fullmatch(text):
        return False
    return text[0] == "[" or bool(link.css_first("sup")) or ancestors(link)[0].tag == "sup"


def _note_around(back: LexborNode, name: str) -> LexborNode | None:
    around = ancestors(back)
    named = [tag for tag in around if tag.tag in _HOLDERS and tag.id == name]
    if name in (back.id, back.attrs.get("name")):
        named = [tag for tag in around[:3] if tag.tag == "p"]
    return named[0] if named else None


def ancestors(tag: LexborNode) -> list[LexborNode]:
    found = []
    while (parent := tag.parent) and parent.is_element_node:
        found.append(tag := parent)
    return found
