"""A run's changes in one line, for the summary, the history and the terminal interface."""

from collections import Counter
from collections.abc import Mapping

from backlog_squad.core.messages import tr, tr_plural


def changes_text(counts: Mapping[str, int], *, preview: bool = False) -> str:
    """From `RunResult.counts`. Empty when they are all zero."""
    n = Counter(counts)
    if preview:
        parts = {
            "created": tr("{n} to create", n=n["created"]),
            "updated": tr("{n} to update", n=n["updated"]),
            "adopted": tr("{n} to adopt", n=n["adopted"]),
            "obsolete": tr("{n} to mark obsolete", n=n["obsolete"]),
        }
    else:
        parts = {
            "created": tr_plural("{n} created", "{n} created", n["created"]),
            "updated": tr_plural("{n} updated", "{n} updated", n["updated"]),
            "adopted": tr_plural("{n} adopted", "{n} adopted", n["adopted"]),
            "obsolete": tr_plural("{n} obsolete", "{n} obsolete", n["obsolete"]),
            "removed": tr_plural("{n} removed", "{n} removed", n["removed"]),
        }
    parts["conflicts"] = tr("{n} in conflict", n=n["conflicts"])
    parts["unchanged"] = tr("{n} unchanged", n=n["unchanged"])
    return ", ".join(text for name, text in parts.items() if n[name])
