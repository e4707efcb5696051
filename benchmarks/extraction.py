"""Scores what intake finds in a folder of specs against the folder's expected.json.

python -m benchmarks.extraction FOLDER [--show] [--model [--flow FLOW]]
"""

import argparse
import json
import sys
from dataclasses import dataclass, fields
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from backlog_squad.core.clock import Clock
from backlog_squad.core.errors import UsageError
from backlog_squad.core.spec import Spec
from backlog_squad.core.text import words
from backlog_squad.intake.reader import read_spec
from benchmarks.drafting import report_drafts

TARGETS = {
    "recall": 0.98,
    "precision": 0.98,
    "covered": 0.95,
    "whole": 0.95,
    "excluded": 1.0,
    "set_aside": 0.7,
    "language": 1.0,
}
COLUMNS = (
    "Id recall",
    "Id precision",
    "Must cover",
    "Whole",
    "Excluded ids left out",
    "Set aside",
    "Language",
)


class Expected(BaseModel):
    """What expected.json says of one file, under that file's name. `{}` is enough for --model."""

    language: str | None = None
    ids: list[str] = []
    """The ids that the file defines."""
    optional_ids: list[str] = []
    """Neither required nor wrong."""
    excluded_ids: list[str] = []
    """Out of scope, so they must not be extracted."""
    must_cover: list[str] = []
    """Phrases that must each be in a different requirement."""
    whole: list[tuple[str, str]] = []
    """A first and a last phrase that must be in one requirement."""
    not_requirements: list[str] = []
    """Phrases that must be set aside."""


@dataclass(frozen=True)
class Tally:
    total: int = 0
    misses: tuple[str, ...] = ()

    @property
    def rate(self) -> float:
        return 1 - len(self.misses) / self.total if self.total else 1.0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.total + other.total, self.misses + other.misses)

    def __str__(self) -> str:
        return f"{self.total - len(self.misses)}/{self.total}" if self.total else "-"


@dataclass(frozen=True)
class Score:
    recall: Tally = Tally()
    precision: Tally = Tally()
    covered: Tally = Tally()
    whole: Tally = Tally()
    excluded: Tally = Tally()
    set_aside: Tally = Tally()
    language: Tally = Tally()

    def tallies(self) -> dict[str, Tally]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __add__(self, other: "Score") -> "Score":
        return Score(*(tally + other.tallies()[name] for name, tally in self.tallies().items()))


def load_expected(folder: Path) -> dict[str, Expected]:
    path = folder / "expected.json"
    try:
        return TypeAdapter(dict[str, Expected]).validate_python(json.loads(path.read_bytes()))
    except (OSError, ValueError, ValidationError) as error:
        raise UsageError(f"Cannot use {path}: {error}") from error


def score(spec: Spec, expected: Expected) -> Score:
    own = [requirement.id for requirement in spec.requirements if requirement.labelled]
    judged = [id_ for id_ in own if id_ not in expected.optional_ids]
    kept = [_phrase(requirement.text) for requirement in spec.requirements]
    aside = [_phrase(passage.text) for passage in spec.set_aside]
    leaked = [
        id_ for id_ in expected.excluded_ids if id_ in own or any(_phrase(id_) in text for text in kept)
    ]
    not_aside = [
        phrase
        for phrase in expected.not_requirements
        if any(_phrase(phrase) in text for text in kept) or not any(_phrase(phrase) in text for text in aside)
    ]
    split = [
        f"{first} … {last}"
        for first, last in expected.whole
        if not any(_phrase(first) in text and _phrase(last) in text for text in kept)
    ]
    return Score(
        recall=Tally(len(expected.ids), tuple(id_ for id_ in expected.ids if id_ not in own)),
        precision=Tally(len(judged), tuple(id_ for id_ in judged if id_ not in expected.ids)),
        covered=Tally(len(expected.must_cover), _uncovered(expected.must_cover, kept)),
        whole=Tally(len(expected.whole), tuple(split)),
        excluded=Tally(len(expected.excluded_ids), tuple(leaked)),
        set_aside=Tally(len(expected.not_requirements), tuple(not_aside)),
        language=Tally(
            int(bool(expected.language)),
            () if expected.language in (None, spec.language) else (spec.language,),
        ),
    )


def _phrase(text: str) -> str:
    return f" {' '.join(words(text))} "


def _uncovered(phrases: list[str], texts: list[str]) -> tuple[str, ...]:
    """Each phrase needs a requirement of its own, or one passage holding the whole file would score 100%."""
    free = list(texts)
    missed = []
    for phrase in phrases:
        if holder := next((text for text in free if _phrase(phrase) in text), None):
            free.remove(holder)
        else:
            missed.append(phrase)
    return tuple(missed)


def shortfalls(total: Score) -> list[str]:
    return [
        f"{name} is {tally.rate:.1%}, below {TARGETS[name]:.0%}"
        for name, tally in total.tallies().items()
        if tally.rate < TARGETS[name]
    ]


def report_extraction(folder: Path, show_misses: bool) -> Score:
    """Prints a row for each file, and returns the total."""
    print(f"| File | Own ids | Passages | {' | '.join(COLUMNS)} |\n|{' --- |' * (len(COLUMNS) + 3)}")
    scores = {}
    for name, expected in load_expected(folder).items():
        spec = read_spec(folder / name)
        scores[name] = score(spec, expected)
        own = sum(requirement.labelled for requirement in spec.requirements)
        cells = " | ".join(map(str, scores[name].tallies().values()))
        print(f"| {name} | {own} | {len(spec.requirements) - own} | {cells} |")
    total = sum(scores.values(), Score())
    print(f"| All | | | {' | '.join(f'{tally} ({tally.rate:.1%})' for tally in total.tallies().values())} |")
    for name, found in scores.items():
        for measure, tally in found.tallies().items():
            if show_misses and tally.misses:
                print(f"{name}, {measure}: {'; '.join(tally.misses)}")
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="also print every miss")
    parser.add_argument("--model", action="store_true", help="also have the configured model draft each spec")
    parser.add_argument("--flow", help="the flow for --model: a bundled name or a file")
    arguments = parser.parse_args()
    if arguments.flow and not arguments.model:
        parser.error("--flow needs --model.")
    try:
        problems = shortfalls(report_extraction(arguments.folder, arguments.show))
        if arguments.model:
            paths = [arguments.folder / name for name in load_expected(arguments.folder)]
            problems += report_drafts(paths, arguments.flow, Clock())
    except UsageError as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()
