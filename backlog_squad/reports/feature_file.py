"""A Story as a .feature file that the official Gherkin parser accepts, whatever its criteria hold."""

from textwrap import indent

from backlog_squad.backlog.item import Item
from backlog_squad.core.language import dialect_name, gherkin_words
from backlog_squad.core.text import printable
from backlog_squad.reports.view import View


def feature_file(story: Item, view: View) -> str:
    """Criteria that are not sound scenarios stay in the file as comments, under the reason."""
    language, criteria = dialect_name(view.backlog.language), view.criteria.get(story.key)
    if criteria and criteria.checklist:
        scenarios = _comment(f"{view.labels['criteria']}\n{criteria.source}")
    elif criteria and not criteria.problems:
        scenarios = criteria.source
    else:
        reason = view.labels["code"]["bad_gherkin"] if criteria else view.labels["outline"]
        scenarios = _comment(f"{reason}\n{story.criteria}")
    # As a comment, no line of the description can be mistaken for a keyword, a tag or a table.
    about = _comment(
        f"{story.description}\n{view.labels['requirements']}: {', '.join(story.requirement_ids)}"
    )
    title = " ".join(printable(view.title(story)).split())
    return f"# language: {language}\n@{story.key}\n{gherkin_words(language)['feature']}: {title}\n" + indent(
        f"{about}\n\n{scenarios}\n", "  "
    )


def _comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in printable(text).strip().splitlines())
