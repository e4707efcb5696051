"""Reads a Story's criteria with the official Gherkin parser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from gherkin.dialect import DIALECTS, Dialect
from gherkin.errors import CompositeParserException
from gherkin.parser import Parser
from gherkin.token_matcher import TokenMatcher

from backlog_squad.checks.slips import mended
from backlog_squad.checks.statuses import statuses_in_column, statuses_in_step
from backlog_squad.core.language import dialect_name, gherkin_words
from backlog_squad.core.text import fold, printable, shorten

_PLACEHOLDER = re.compile(r"<[^<>]+>")
_FAILURE_TAG = re.compile(r"@(?:fail|falha|fallo|erro|negativ|unhappy|sad)")
_FAILURE_WORDS = re.compile(
    r"\b(?:fail|error|errors\b|reject|refus|denied|denies|invalid|forbid|unauthori[sz]ed|unavailable|declin"
    r"|blocked|not found|not allowed|cannot|times? out|timed out|timeout"
    r"|falh|erros?\b|rejei|recus|negad|bloquead|impedid|indisponi|nao (?:e |sao )?(?:encontr|autoriz|permit)"
    r"|fall[oa]|rechaz|denega|deniega|no (?:se |esta )?(?:encontr|encuentr|autoriz|permit|disponible))"
)
_DENIED_FAILURE = re.compile(
    r"\b(?:no|without|sem|sin|nenhuma?|ninguna?) (?:any )?(?:erro|fail|falh|fall)\w*"
)


@dataclass(frozen=True)
class Scenario:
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
        """Tagged as a failure, or plainly about one."""
        return bool(
            _FAILURE_TAG.search(fold(" ".join([*self.tags, self.title])))
            or any(status >= 400 for status in self.statuses)
            or _FAILURE_WORDS.search(_DENIED_FAILURE.sub("", fold(f"{self.title} {self.outcome}")))
        )


@dataclass(frozen=True)
class Criteria:
    source: str
    """What goes under a Feature line: the text without its wrapping and its slips of layout."""
    scenarios: tuple[Scenario, ...] = ()
    problems: tuple[str, ...] = ()


def read_criteria(text: str, language: str) -> Criteria:
    name = dialect_name(language)
    source = mended(printable(text), name)
    lines = source.split("\n")
    document = "\n".join([f"{gherkin_words(name)['feature']}: Story", *lines])
    try:
        feature: Any = Parser().parse(document, TokenMatcher(name))["feature"]
    except CompositeParserException as error:
        number = error.errors[0].location["line"] - 1
        if number > len(lines):
            return Criteria(source, problems=("they end in an open doc string, or a tag with no scenario",))
        line = shorten(lines[number - 1], 80)
        if line.startswith("@"):
            reason = "tags take a line of their own, above a scenario, and hold no spaces"
        elif line.startswith("|"):
            reason = "a table follows a step or an examples line, and its rows are equally long"
        else:
            reason = "every step is one line that starts with a keyword"
        return Criteria(source, problems=(f'the line "{line}" does not parse ({reason})',))

    problems = list(_swallowed(feature))
    scenarios = []
    for node, background in _scenario_nodes(feature, []):
        problems += _faults(node, name)
        scenarios.append(_scenario(node, background))
    if not scenarios and not problems:
        problems.append("they hold no scenario")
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
            yield f'"{shorten(line, 80)}" is read as free text, not as a scenario or a step'
            return


def _faults(node: Any, dialect: str) -> list[str]:
    title = shorten(node["name"], 80)
    if swallowed := list(_swallowed(node)):
        return swallowed
    if not node["steps"]:
        return [f'scenario "{title}" has no steps']
    if not _outcome_steps(node):
        return [f'scenario "{title}" has no {gherkin_words(dialect)["then"]} step']
    is_template = node["keyword"] in DIALECTS[dialect]["scenarioOutline"] and any(
        _PLACEHOLDER.search(step["text"]) for step in node["steps"]
    )
    if is_template and not any(examples["tableBody"] for examples in node["examples"]):
        return [f'scenario "{title}" has placeholders and no table of examples']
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
