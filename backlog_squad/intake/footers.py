"""Text saved from pages keeps a line that counts them, and beside it lines that never change."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from backlog_squad.intake.labels import code_at
from backlog_squad.intake.outline import Branch
from backlog_squad.intake.shapes import is_page_number, narrates
from backlog_squad.intake.vocabulary import Part, obliges, reads

_NUMBER = re.compile(r"\d+")
_MOST_LINES = 3


def split_off_footers(branches: list[Branch]) -> Iterator[Branch]:
    texts = [branch.text.split("\n") if branch.kind in ("paragraph", "item") else [""] for branch in branches]
    margin = _footer_lines([line for text in texts for line in text])
    start = 0
    for branch, text in zip(branches, texts, strict=True):
        footer = [line for at, line in enumerate(text, start) if at in margin]
        if footer and not branch.aside and not (branch.kind == "item" and start in margin):
            body = "\n".join(line for at, line in enumerate(text, start) if at not in margin)
            yield from [replace(branch, text=body)] if body else branch.children
            yield Branch("paragraph", "\n".join(footer), aside=Part.COMMENT)
        else:
            yield branch
        start += len(text)


def _footer_lines(lines: list[str]) -> set[int]:
    counters: dict[str, list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        counts = line[-1:].isdigit() and reads(r"(?:\w+ )*<page>\d+ (?:(?:\w{2,3} )?\d+ )?", line)
        if counts and not obliges(line) and not code_at(line):
            counters[_NUMBER.sub("#", line)].append(at)
    found: set[int] = set()
    for places in counters.values():
        enough = len(places) >= (2 if is_page_number(lines[places[0]]) else 3)
        if enough and all(after > at + 1 and lines[after] != lines[at] for at, after in pairwise(places)):
            found.update(places, _constant_beside(places, lines, 1), _constant_beside(places, lines, -1))
    return found


def _constant_beside(places: list[int], lines: list[str], step: int) -> Iterator[int]:
    for distance in range(1, _MOST_LINES + 1):
        beside = [near for at in places if 0 <= (near := at + step * distance) < len(lines)]
        for line, count in Counter(lines[at] for at in beside).most_common(1):
            if count < max(2, len(places) - 1) or not line or obliges(line) or narrates(line):
                return
            yield from (at for at in beside if lines[at] == line)
