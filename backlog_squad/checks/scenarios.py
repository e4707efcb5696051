"""Reads a Story's criteria: a checklist, or Gherkin with the official parser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from gherkin.dialect import DIALECTS, Dialect
from gherkin.errors import CompositeParserException
from gherkin.parser import Parser
from gherkin.token_matcher import TokenMatcher

from backlog_squad.checks.statuses import statuses_in_column, statuses_in_step
from backlog_squad.core.language import dialect_name, gherkin_words
from backlog_squad.core.messages import current_language, tr
from backlog_squad.core.text import fold, printable, shorten

_PLACEHOLDER = re.compile(r"<[^<>]+>")
_FAILURE_TAG = re.compile(r"@(?:fail|falha|fallo|erro|negativ|unhappy|sad)")
_CHECKLIST_ENTRY = re.compile(r"^[-*] +(?:\[[ xX]\] +)?", re.MULTILINE)
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)


@dataclass(frozen=True)
class Scenario:
    """Or one line of a checklist, which is its own title, steps and outcome."""

    title: str
    tags: tuple[str, ...]
    steps: str
    """With the background's steps, tables, doc strings and examples."""
    outcome: str
    """The steps from the first Then onwards."""
    statuses: frozenset[int]
    """The HTTP statuses that the outcome expects."""

    @property
    def failure(self) -> bool:
        """Tagged as a failure, or expecting a status that is one."""
        return bool(
            _FAILURE_TAG.search(fold(" ".join([*self.tags, self.title])))
            or any(status >= 400 for status in self.statuses)
        )


@dataclass(frozen=True)
class Criteria:
    source: str
    """What goes under a Feature line: the text without the head of a pasted .feature file."""
    scenarios: tuple[Scenario, ...] = ()
    problems: tuple[str, ...] = ()
    checklist: bool = False


def read_criteria(text: str, language: str) -> Criteria:
    return _read(text, language, current_language())


@lru_cache(maxsize=4096)
def _read(text: str, language: str, language_of_problems: str) -> Criteria:
    """Remembered, since the checks, the summary and the report each read every Story."""
    name = dialect_name(language)
    source = _unwrapped("\n".join(printable(text).splitlines()), name)
    return _checklist(source) or _gherkin(source, name)


def _unwrapped(text: str, dialect: str) -> str:
    """People paste a whole .feature file, or a block of Markdown."""
    fenced = _FENCED.fullmatch(text.strip())
    feature = "|".join(map(re.escape, [*DIALECTS[dialect]["feature"], "Feature"]))
    head = rf"\A(?:(?:[ \t]*(?:[#@].*)?\n)*[ \t]*(?:{feature}):.*|\s*# *language *:.*)"
    return re.sub(head, "", fenced[1] if fenced else text).strip("\n")


def _checklist(source: str) -> Criteria | None:
    lines = [line for line in source.splitlines() if line.strip()]
    if not lines or not _CHECKLIST_ENTRY.match(lines[0]):
        return None
    # An indented line continues its entry.
    if not all(_CHECKLIST_ENTRY.match(line) or line[0].isspace() for line in lines):
        return None
    entries = (" ".join(entry.split()) for entry in _CHECKLIST_ENTRY.split(source)[1:])
    tests = tuple(Scenario(entry, (), entry, entry, frozenset(statuses_in_step(entry))) for entry in entries)
    return Criteria(source, tests, checklist=True)


def _gherkin(source: str, name: str) -> Criteria:
    lines = source.split("\n")
    document = "\n".join([f"{gherkin_words(name)['feature']}: Story", *lines])
    try:
        feature: Any = Parser().parse(document, TokenMatcher(name))["feature"]
    except CompositeParserException as error:
        number = error.errors[0].location["line"] - 1
        if number > len(lines):
            return Criteria(
                source, problems=(tr("they end in an open doc string, or a tag with no scenario"),)
            )
        line = shorten(lines[number - 1], 80)
        if line.startswith("@"):
            reason = tr("tags take a line of their own, above a scenario, and hold no spaces")
        elif line.startswith("|"):
            reason = tr("a table follows a step or an examples line, and its rows are equally long")
        else:
            reason = tr("every step is one line that starts with a keyword")
        return Criteria(
            source, problems=(tr('the line "{line}" does not parse ({reason})', line=line, reason=reason),)
        )

    problems = list(_swallowed(feature))
    scenarios = []
    for node, background in _scenario_nodes(feature, []):
        problems += _faults(node, name)
        scenarios.append(_scenario(node, background))
    if not scenarios and not problems:
        problems.append(tr("they hold no scenario"))
    return Criteria(source, tuple(scenarios), tuple(problems))


def _scenario_nodes(parent: Any, background: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
    for child in parent["children"]:
        if "background" in child:
            background = background + child["background"]["steps"]
        elif "rule" in child:
            yield from _scenario_nodes(child["rule"], background)
        else:
            yield child["scenario"], background


@cache
def _keyword_line() -> re.Pattern[str]:
    dialects = [Dialect(DIALECTS[name]) for name in ("en", "pt", "es")]
    steps = [word for d in dialects for word in d.given_keywords + d.when_keywords + d.then_keywords]
    titles = [word for d in dialects for word in d.scenario_keywords + d.scenario_outline_keywords]
    choices = "|".join(sorted({word.strip() for word in steps + titles} - {"*"}))
    return re.compile(rf"[\W\d]*(?:{choices})\b", re.IGNORECASE)


def _swallowed(node: Any) -> Iterator[str]:
    """The parser takes any line that it does not know, above the first step, for a description."""
    for line in node["description"].splitlines():
        if _keyword_line().match(line):
            yield tr('"{line}" is read as free text, not as a scenario or a step', line=shorten(line, 80))
            return


def _faults(node: Any, dialect: str) -> list[str]:
    title = shorten(node["name"], 80)
    if swallowed := list(_swallowed(node)):
        return swallowed
    if not node["steps"]:
        return [tr('scenario "{title}" has no steps', title=title)]
    if not _outcome_steps(node):
        return [tr('scenario "{title}" has no {then} step', title=title, then=gherkin_words(dialect)["then"])]
    is_template = node["keyword"] in DIALECTS[dialect]["scenarioOutline"] and any(
        _PLACEHOLDER.search(step["text"]) for step in node["steps"]
    )
    if is_template and not any(examples["tableBody"] for examples in node["examples"]):
        return [tr('scenario "{title}" has placeholders and no table of examples', title=title)]
    return []


def _outcome_steps(node: Any) -> list[Any]:
    outcome, inside = [], False
    for step in node["steps"]:
        if step["keywordType"] != "Conjunction":
            inside = step["keywordType"] in ("Outcome", "Unknown")
        if inside:
            outcome.append(step)
    return outcome


def _scenario(node: Any, background: list[Any]) -> Scenario:
    outcome = "\n".join(map(_step_text, _outcome_steps(node)))
    steps = [_step_text(step) for step in background + node["steps"]]
    statuses = statuses_in_step(outcome)
    tags = [tag["name"] for tag in node["tags"]]
    for examples in node["examples"]:
        tags += [tag["name"] for tag in examples["tags"]]
        if examples["tableBody"]:
            rows = [examples["tableHeader"], *examples["tableBody"]]
            steps += map(_row_text, rows)
            for header, *values in zip(*map(_cells, rows), strict=True):
                statuses |= statuses_in_column(outcome, header, values)
    return Scenario(node["name"], tuple(tags), "\n".join(steps), outcome, frozenset(statuses))


def _step_text(step: Any) -> str:
    lines = [step["keyword"] + step["text"], *map(_row_text, step.get("dataTable", {}).get("rows", ()))]
    if "docString" in step:
        lines.append(step["docString"]["content"])
    return "\n".join(lines)


def _cells(row: Any) -> list[str]:
    return [cell["value"] for cell in row["cells"]]


def _row_text(row: Any) -> str:
    return f"| {' | '.join(_cells(row))} |"
