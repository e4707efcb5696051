"""What we say in an item's discussion when we change it, or would have."""

from collections.abc import Mapping

from backlog_squad.backlog.delivery import Difference
from backlog_squad.backlog.passage_names import PASSAGE_ID
from backlog_squad.formats.board import Values
from backlog_squad.formats.marker import Field
from backlog_squad.sync.markup import text_html
from backlog_squad.sync.phrases import comment, phrase
from backlog_squad.sync.render import HTML, LINKS


def about_conflicts(wanted: Values, keys: Mapping[str, str], language: str) -> str:
    parts = [comment("conflict", language)]
    for name, value in wanted.items():
        if name in LINKS:
            value = ", ".join(f"#{id_}" for id_, key in keys.items() if key in value.split(","))
        parts.append(f"<h3>{phrase(name, language)}</h3>{_html(name, value)}")
    return "".join(parts)


def about_resolving(replaced: Mapping[Field, str], language: str) -> str:
    """`replaced` is the person's side in plain text, or empty if it was kept."""
    return comment("replaced" if replaced else "kept", language) + "".join(
        f"<h3>{phrase(name, language)}</h3>{text_html(text) or '<p>—</p>'}" for name, text in replaced.items()
    )


def about_renumbering(difference: Difference, language: str) -> str:
    lines = "\n".join(f"- {old} → {new}" for old, new in difference.renumbered.items())
    return comment("renumbered", language) + text_html(lines) if lines else ""


def about_rewriting(difference: Difference, before: Values, after: Values, language: str) -> str:
    """For a Story that somebody is working on: its requirements' old and new words, or else its own."""
    if difference.old or difference.new:
        old, new = _quoted(difference.old), _quoted(difference.new)
    elif difference.renumbered:
        return ""
    else:
        old, new = (
            "".join(_html(name, values.get(name, "")) for name in after) for values in (before, after)
        )
    return comment("rewritten", language) + _side_by_side(old, new, language)


def about_adopted(difference: Difference, language: str) -> str:
    """Nothing where it has only been given more requirements."""
    sides = _side_by_side(_quoted(difference.old), _quoted(difference.new), language)
    changed = comment("adopted_changed", language) + sides if difference.old else ""
    return changed + about_renumbering(difference, language)


def _quoted(versions: Mapping[str, str]) -> str:
    return "".join(
        text_html(("" if PASSAGE_ID.fullmatch(id_) else f"[{id_}] ") + version.removeprefix("§ \n"))
        for id_, version in versions.items()
    )


def _side_by_side(old: str, new: str, language: str) -> str:
    sides = {"before": old, "now": new}
    return "".join(f"<h3>{phrase(side, language)}</h3>{words or '<p>—</p>'}" for side, words in sides.items())


def _html(name: Field, value: str) -> str:
    return (value if name in HTML else text_html(value)) or "<p>—</p>"
