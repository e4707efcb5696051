"""Word's automatic numbering. An id such as RF01 or 3.2.1 is often not in the text of its paragraph."""

import re
from collections import defaultdict
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PLACEHOLDER = re.compile(r"%([1-9])")
_NO_LIST = "0"


@dataclass(frozen=True)
class _Level:
    pattern: str
    style: str
    start: int

    @property
    def makes_ids(self) -> bool:
        """More than the "1." or "a)" of an ordinary list."""
        numbers = len(_PLACEHOLDER.findall(self.pattern))
        return numbers > 1 or (numbers == 1 and any(map(str.isalpha, self.pattern)))

    def spell(self, number: int) -> str:
        if self.style.endswith("Letter") and 1 <= number <= 26:
            return chr(ord("a" if self.style == "lowerLetter" else "A") + number - 1)
        return f"{number:02}" if self.style == "decimalZero" else str(number)


def with_ids_typed(document_xml: bytes, numbering_xml: bytes, styles_xml: bytes) -> bytes:
    """The document with each such number written at the start of its paragraph, as Word shows it."""
    numbering = ElementTree.fromstring(numbering_xml)
    schemes = {
        scheme.get(f"{_W}abstractNumId", ""): _levels(scheme) for scheme in numbering.iter(f"{_W}abstractNum")
    }
    if not any(level.makes_ids for levels in schemes.values() for level in levels.values()):
        return document_xml
    lists = {list_.get(f"{_W}numId", ""): list_ for list_ in numbering.iter(f"{_W}num")}
    styles = {
        style.get(f"{_W}styleId"): style for style in ElementTree.fromstring(styles_xml).iter(f"{_W}style")
    }
    document = ElementTree.fromstring(document_xml)
    # Lists that share a scheme count on from one another, unless one of them says to start again.
    counters: dict[str, dict[int, int]] = defaultdict(dict)
    begun = set()
    for paragraph in list(document.iter(f"{_W}p")):
        style = styles.get(_value(paragraph, "pPr/pStyle"))
        list_id = _value(paragraph, "pPr/numPr/numId") or _value(style, "pPr/numPr/numId")
        depth = int(_value(paragraph, "pPr/numPr/ilvl") or _value(style, "pPr/numPr/ilvl") or 0)
        scheme = _value(lists.get(list_id), "abstractNumId")
        levels, counter = schemes.get(scheme, {}), counters[scheme]
        if depth not in levels or paragraph.find(f"{_W}pPr/{_W}rPr/{_W}del") is not None:
            continue
        if list_id not in begun:
            begun.add(list_id)
            counter.update(_restarts(lists[list_id]))
        counter[depth] = counter.get(depth, levels[depth].start - 1) + 1
        for deeper in [other for other in counter if other > depth]:
            del counter[deeper]
        if levels[depth].makes_ids:
            _type_in(paragraph, _spelled(levels, counter, depth))
    return bytes(ElementTree.tostring(document, encoding="utf-8"))


def _value(element: Element | None, path: str) -> str:
    found = None if element is None else element.find("/".join(_W + name for name in path.split("/")))
    return "" if found is None else found.get(f"{_W}val", "")


def _levels(scheme: Element) -> dict[int, _Level]:
    return {
        int(level.get(f"{_W}ilvl", 0)): _Level(
            _value(level, "lvlText")[:40], _value(level, "numFmt"), int(_value(level, "start") or 1)
        )
        for level in scheme.findall(f"{_W}lvl")[:9]
    }


def _restarts(list_: Element) -> dict[int, int]:
    return {
        int(override.get(f"{_W}ilvl", 0)): int(start) - 1
        for override in list_.findall(f"{_W}lvlOverride")[:9]
        if (start := _value(override, "startOverride"))
    }


def _spelled(levels: dict[int, _Level], counter: dict[int, int], depth: int) -> str:
    def number(found: re.Match[str]) -> str:
        at = int(found[1]) - 1
        return levels[at].spell(counter.get(at, levels[at].start)) if at in levels else ""

    return _PLACEHOLDER.sub(number, levels[depth].pattern)


def _type_in(paragraph: Element, number: str) -> None:
    """Also takes the paragraph out of its list, so that it is not numbered twice."""
    properties = paragraph.findall(f"{_W}pPr")[0]
    for old in properties.findall(f"{_W}numPr"):
        properties.remove(old)
    unlisted = ElementTree.SubElement(properties, f"{_W}numPr")
    ElementTree.SubElement(unlisted, f"{_W}ilvl", {f"{_W}val": "0"})
    ElementTree.SubElement(unlisted, f"{_W}numId", {f"{_W}val": _NO_LIST})
    run = Element(f"{_W}r")
    ElementTree.SubElement(run, f"{_W}t").text = f"{number} "
    paragraph.insert(1, run)
