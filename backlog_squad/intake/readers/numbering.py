"""Word's automatic numbering. An id such as RF01 or 3.2.1 is often not in the text of its paragraph."""

import re
from collections import defaultdict
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from backlog_squad.intake.readers.counting import spelled, whole
from backlog_squad.intake.readers.package import child, is_on, value
from backlog_squad.intake.readers.word_styles import Styles

_PLACEHOLDER = re.compile(r"%([1-9])")


@dataclass(frozen=True)
class Number:
    text: str
    depth: int
    is_id: bool = False
    """More than the "1." or "a)" of an ordinary list."""


@dataclass(frozen=True)
class _Level:
    pattern: str
    style: str
    start: int
    paragraph_style: str
    restarts_after: int
    """It starts again after any of this many outer levels."""
    all_decimal: bool


@dataclass(frozen=True)
class _List:
    scheme: str
    levels: dict[int, _Level]
    starts: dict[int, int]


class Numbering:
    def __init__(self, numbering: Element, styles: Styles) -> None:
        self._styles = styles
        schemes = {scheme.get("abstractNumId", ""): scheme for scheme in numbering.findall("abstractNum")}
        levels = {name: _levels(scheme.findall("lvl")) for name, scheme in schemes.items()}
        # A list style keeps its levels in one scheme, which the others only name.
        owners = {value(scheme, "styleLink"): name for name, scheme in schemes.items()}
        shared = {name: owners.get(value(scheme, "numStyleLink") or "?") for name, scheme in schemes.items()}
        self._lists = {}
        for list_ in numbering.findall("num"):
            scheme = value(list_, "abstractNumId")
            scheme = shared.get(scheme) or scheme
            starts = {
                whole(override.get("ilvl"), 0): whole(start, 1) - 1
                for override in list_.findall("lvlOverride")[:9]
                if (start := value(override, "startOverride"))
            }
            own = levels.get(scheme, {}) | _levels(list_.findall("lvlOverride/lvl"))
            self._lists[list_.get("numId", "")] = _List(scheme, own, starts)
        # Lists that share a scheme count on from one another, unless one of them says to start again.
        self._counters: dict[str, dict[int, int]] = defaultdict(dict)

    def next(self, paragraph: Element) -> Number | None:
        """Counts the paragraph, so it is asked once for each, in order."""
        style_id = value(paragraph, "pPr", "pStyle")
        style, own = self._styles.named(style_id), child(paragraph, "pPr", "numPr")
        list_ = self._lists.get(value(own, "numId") or style.list_id)
        if list_ is None:
            return None
        tied = [at for at, level in list_.levels.items() if style_id and level.paragraph_style == style_id]
        depth = whole(value(own, "ilvl") or style.list_level, tied[0] if tied else 0)
        if (level := list_.levels.get(depth)) is None:
            return None
        counter = self._counters[list_.scheme]
        for deeper in [at for at in counter if at > depth]:
            if deeper not in list_.levels or depth < list_.levels[deeper].restarts_after:
                del counter[deeper]
        counter[depth] = list_.starts.pop(depth, counter.get(depth, level.start - 1)) + 1
        return _number(list_.levels, counter, depth)


def _levels(elements: list[Element]) -> dict[int, _Level]:
    levels = {}
    for level in elements[:9]:
        # Word keeps a format such as 001 in a block of alternatives.
        shape = next(level.iter("numFmt"), None)
        padded = shape is not None and shape.get("format", "").startswith("0")
        levels[whole(level.get("ilvl"), 0)] = _Level(
            value(level, "lvlText")[:40],
            shape.get("format", "")[:8].partition(",")[0] if shape is not None and padded else value(shape),
            whole(value(level, "start"), 1),
            value(level, "pStyle"),
            whole(value(level, "lvlRestart"), 9),
            is_on(level.find("isLgl")),
        )
    return levels


def _number(levels: dict[int, _Level], counter: dict[int, int], depth: int) -> Number | None:
    level = levels[depth]

    def spell(found: re.Match[str]) -> str:
        if (at := int(found[1]) - 1) not in levels:
            return ""
        style, number = levels[at].style, counter.setdefault(at, levels[at].start)
        if style.isdecimal():
            return str(number).zfill(len(style))
        return spelled(number, "decimal" if level.all_decimal and style != "decimalZero" else style)

    if level.style == "none":
        return None
    text, numbers = _PLACEHOLDER.subn(spell, level.pattern)
    if level.style == "bullet" or not numbers:
        return Number("-", depth)
    if numbers > 1 or any(map(str.isalpha, level.pattern)):
        return Number(text.strip(), depth, is_id=True)
    # "1)" and "1 -" are only other ways to draw "1.".
    return Number(f"{counter[depth]}." if level.style.startswith("decimal") else text.strip(), depth)
