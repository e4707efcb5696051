"""What Word's styles, and the styles that they are based on, say of a paragraph or a run."""

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from backlog_squad.intake.readers.counting import whole
from backlog_squad.intake.readers.package import child, is_on, value
from backlog_squad.intake.readers.runs import Look

_HEADING = re.compile(r"heading ?([1-9])")
_LONGEST_CHAIN = 30
_BODY_TEXT = 9
_CLEARLY_SHIFTED = 3
"""In half points. Converters nudge ordinary text by less."""


@dataclass
class Style:
    name: str = ""
    """In lower case. Word stores the English name of a built-in style, whatever its own language."""
    run: dict[str, Element] = field(default_factory=dict)
    outline: int = _BODY_TEXT
    list_id: str = ""
    list_level: str = ""


class Styles:
    def __init__(self, styles: Element) -> None:
        self._defined = {style.get("styleId", ""): style for style in styles.findall("style")}
        self._resolved: dict[str, Style] = {}

    def named(self, style_id: str) -> Style:
        if style_id not in self._resolved:
            self._resolved[style_id] = self._resolve(style_id)
        return self._resolved[style_id]

    def _resolve(self, style_id: str) -> Style:
        chain = [style_id]
        while (base := value(self._defined.get(chain[-1]), "basedOn")) and len(chain) < _LONGEST_CHAIN:
            chain.append(base)
        style = Style()
        for link in reversed(chain):
            element = self._defined.get(link)
            style.name = (value(element, "name") or link).lower()
            style.run |= _properties(element)
            if heading := _HEADING.fullmatch(style.name):
                style.outline = int(heading[1]) - 1
            else:
                style.outline = whole(value(element, "pPr", "outlineLvl"), style.outline)
            style.list_id = value(element, "pPr", "numPr", "numId") or style.list_id
            style.list_level = value(element, "pPr", "numPr", "ilvl") or style.list_level
        return style

    def of_run(self, run: Element | None, paragraph: Style) -> dict[str, Element]:
        """Bold counts only as the author's own emphasis: captions and covers get theirs from a style."""
        inherited = {name: found for name, found in paragraph.run.items() if name != "b"}
        return inherited | self.named(value(run, "rPr", "rStyle")).run | _properties(run)


def heading_level(paragraph: Element, style: Style, text: str) -> int:
    """0 for body text. The title is at 1, so Heading 1 is at 2."""
    if style.name == "title":
        return 1
    if _HEADING.fullmatch(style.name):
        return style.outline + 2
    outline = whole(value(paragraph, "pPr", "outlineLvl"), style.outline)
    # Numbered clauses are often given an outline level too, only to show in the navigation pane.
    is_sentence = text.rstrip().endswith((".", ";")) and len(text.split()) > 3
    return outline + 2 if 0 <= outline < _BODY_TEXT and not is_sentence else 0


def look_of(properties: dict[str, Element], around: Look) -> Look:
    align, position = value(properties.get("vertAlign")), whole(value(properties.get("position")), 0)
    raised = align == "superscript" or position >= _CLEARLY_SHIFTED
    lowered = align == "subscript" or position <= -_CLEARLY_SHIFTED
    return Look(
        bold=is_on(properties.get("b")),
        struck=around.struck or is_on(properties.get("strike")) or is_on(properties.get("dstrike")),
        hidden=around.hidden or is_on(properties.get("vanish")),
        shift="raised" if raised else "lowered" if lowered else "",
        link=around.link,
    )


def _properties(element: Element | None) -> dict[str, Element]:
    found = child(element, "rPr")
    return {} if found is None else {one.tag: one for one in found[:60]}
