"""Seeded properties: nothing vanishes, and layout and order change nothing."""

import random
import re
import textwrap
from itertools import count
from typing import get_args

import pytest
from markdown_it import MarkdownIt

from backlog_squad.core.errors import UsageError
from backlog_squad.core.spec import wording
from backlog_squad.intake.extraction import extract
from backlog_squad.intake.reader import parse_spec, read_sources
from backlog_squad.intake.source import Source
from backlog_squad.intake.tree import Document, Form, Node, walk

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


MORE = """### Requirement: @|#### Scenario: @|As a @, I want @.|Acceptance criteria:
|## Next steps|## Risks|Mitigation:|## Open questions|**RF0? @**
|- @? A: @|## Contents|- [@](#a) (RF0?)|Page ? of 3|@ Page ?|[@](https://a.example)
|Name: @|Goal: @|?.?.a @ must @.|auth-?: @ must @ @.|## Notes|**Notes**|@?|Type @ here|## Revision history"""


def nodes_of(rng, word, depth=0):
    """As any reader may give them: every kind, form and nesting."""
    pieces = [piece.lstrip("#- ") for piece in (PIECES + "|" + MORE).replace("\n", "").split("|")]

    def text():
        filled = re.sub(r"(?<!@)\?", lambda _: str(rng.randint(1, 3)), rng.choice(pieces))
        return re.sub("@", lambda _: word(), filled)

    for _ in range(rng.randint(1, 3 if depth else 14)):
        kind = rng.choice(
            ["paragraph", "paragraph", "item", "item", "table", "code", *["heading"] * 2 * (not depth)]
        )
        node = Node(kind, bold=rng.random() < 0.2, form=rng.choice([*[None] * 40, *get_args(Form)]))
        if kind == "table":
            width = rng.randint(1, 3)
            rows = (
                tuple(rng.choice([text(), word(), "", "ID", "RF01", "RF02"]) for _ in range(width))
                for _ in range(3)
            )
            node.children = [Node("row", cells=cells) for cells in rows]
        else:
            node.text, node.level = text(), rng.randint(1, 4) * (kind == "heading")
        if kind == "item":
            node.marker = rng.choice(["-", "1."])
            node.children = list(nodes_of(rng, word, depth + 1)) if depth < 2 and rng.random() < 0.4 else []
        yield node


def test_every_visible_word_of_every_document_is_in_a_requirement_or_set_aside():
    for seed in range(1000):
        rng, numbers = random.Random(seed), count()

        def word(numbers=numbers):
            return "Zz" + "".join(chr(97 + int(digit)) for digit in str(next(numbers)))

        documents = [Document(list(nodes_of(rng, word)), source=name) for name in "ab"[: rng.randint(1, 2)]]
        written = " ".join(
            " ".join([node.text, *node.cells]) for one in documents for node in walk(one.nodes)
        )
        spec = extract(documents, {})
        shown = spec.model_dump_json(include={"title", "requirements", "set_aside"})
        assert set(WORD.findall(written)) <= set(WORD.findall(shown)), f"seed {seed}"
        ids = [one.id for one in (*spec.requirements, *spec.set_aside) if one.id]
        assert len(set(ids)) == len(ids), f"seed {seed}"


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


def test_no_word_of_an_ignored_section_is_in_what_agents_are_shown():
    for seed in range(300):
        rng = random.Random(seed)
        inside = re.sub("(?m)^#+ ", "#### ", jumble(rng))
        inside = re.sub("```|\n---|===", "", inside)
        text = f"# Shop\n\n## Till\n\nRF70: Pay.\n\n## Wages\n\n{inside}\n\n## Van\n\nRF71: Go."
        spec = read_sources([Source("spec", text.encode())], {"Wages": "ignore"})
        shown = [aside.text for aside in spec.set_aside if aside.id or aside.is_context]
        assert not WORD.findall(" ".join([spec.text, *shown])), f"seed {seed}"
        assert [found.id for found in spec.requirements] == ["RF70", "RF71"], f"seed {seed}"
        assert "RF71: Go." in spec.text, f"seed {seed}"
