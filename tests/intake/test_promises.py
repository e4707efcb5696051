"""Seeded properties: nothing vanishes, and layout and order change nothing."""

import random
import re
import textwrap
from itertools import count

import pytest
from markdown_it import MarkdownIt

from backlog_squad.core.errors import UsageError
from backlog_squad.core.spec import wording
from backlog_squad.intake.reader import parse_spec

# Each @ becomes a word that is nowhere else, and each ? a digit, so ids repeat.
PIECES = """# @|## @|### ?.? @|#### RF0? @|## Glossary|## Out of scope|## Introduction|## History
|## Requirements|### Actors|**@**|@|@ @:|?. @|?.? @ shall @.|The @ must @.|It @.|RF0?: @|RF0?
|[REQ-?] @ must @.|@ (RF0?)|ID: RF0?|- @|  - @ must @|- RF0? – @|    - AC?: @|- ID: US-?|Description: @
|Out of scope: @|• @|a) @|> @|~~@~~|<!-- @ -->|```|---|===|Version: @|![@](a.png)|[@](#a)
|@ ..... ?|@\t@\t@|*@* `@` <b>@</b>|Figure ?: @|+--+--+"""
ROWS = [
    "| ID | @ |\n|-|-|",
    "| @ | @ | @ |",
    "| RF0? | @ |",
    "| RF0? | @ | CT-? |",
    "| ID | RF0? |",
    "| | @ |",
    "| @ |",
]
ROWS += ["<table><caption>@</caption><tr><td>@<td><p>@<table><tr><td>@<td>@</table></table>"]
WORD = re.compile("[Zz]z[a-j]+")


def jumble(rng):
    words = ("".join(chr(97 + int(digit)) for digit in str(number)) for number in count())
    pieces = rng.choices([*PIECES.replace("\n", "").split("|"), *ROWS], k=rng.randint(1, 30))
    text = "".join(piece + rng.choice(["\n", "\n\n"]) for piece in pieces)
    text = re.sub(r"\?", lambda _: str(rng.randint(1, 3)), text)
    return (
        re.sub("@", lambda _: rng.choice(["Zz", "Zz", "zz"]) + next(words), text) + "\n# End\nRF99: It ends."
    )


def test_nothing_vanishes_and_ids_are_unique():
    read = 0
    for seed in range(1500):
        text = jumble(random.Random(seed))
        try:
            spec = parse_spec(text.encode(), "spec")
        except UsageError:
            continue
        read += 1
        shown = spec.model_dump_json(exclude={"text"})
        assert set(WORD.findall(text)) <= set(WORD.findall(shown)), f"seed {seed}"
        assert len({found.id for found in spec.requirements}) == len(spec.requirements), f"seed {seed}"
        assert all(found.text.strip() for found in spec.requirements), f"seed {seed}"
        assert all(aside.text and aside.reason for aside in spec.set_aside), f"seed {seed}"
    assert read > 1400


ENDINGS = [
    "as stated in RF02. The rest is manual.",
    "within 2.5 s or at most 60. Later ones wait.",
    "using SHA-256 and ISO 8601 – never local time.",
    "and tells the owner (see RF01) by e-mail.",
    "for **each open order** in the `order_id` column.",
]


def sections(rng):
    """Three sections of (list mark, text), some with ids and some without."""
    numbers = count(1)

    def entry(mark):
        number = next(numbers)
        label = rng.choice(["", f"RF{number:02}: ", f"**RF{number:02}** – "])
        return mark, f"{label}The system must run step {number} {rng.choice(ENDINGS)}"

    marks = {name: rng.choice(["", "- ", "1. "]) for name in ("Orders", "Stock", "Billing")}
    return {name: [entry(mark) for _ in range(4)] for name, mark in marks.items()}


def written(parts, width=1000):
    blocks = ["# Shop"]
    for name, entries in parts.items():
        blocks.append(f"## {name}")
        for mark, text in entries:
            blocks.append(textwrap.fill(text, width, initial_indent=mark, subsequent_indent=" " * len(mark)))
    return "\n\n".join(blocks)


def identity(text):
    return {(found.id, wording(found.text)) for found in parse_spec(text.encode(), "spec").requirements}


@pytest.mark.parametrize("seed", range(40))
def test_reflowing_reordering_resaving_and_edits_elsewhere_change_nothing(seed):
    rng = random.Random(seed)
    parts = sections(rng)
    before = identity(written(parts))
    assert len(before) == 12

    shuffled = {name: rng.sample(parts[name], 4) for name in rng.sample(list(parts), 3)}
    for width in rng.sample(range(20, 100), 5):
        assert identity(written(shuffled, width)) == before
    assert identity(MarkdownIt().render(written(parts, 50))) == before

    mark, _ = parts["Stock"][0]
    parts["Stock"].insert(rng.randint(0, 4), (mark, "The system must also count boxes."))
    parts["Invoices"] = parts.pop("Billing")
    assert before < identity(written(parts))
