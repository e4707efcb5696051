"""A run's backlog as files for other tools."""

import json
import re
from collections.abc import Mapping
from typing import Any

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import fold, printable
from backlog_squad.formats.board import Layout, Values
from backlog_squad.formats.result import RunResult
from backlog_squad.reports.azure_csv import csv_parts
from backlog_squad.reports.decisions import decisions_document
from backlog_squad.reports.feature_file import feature_file
from backlog_squad.reports.markdown import markdown_document
from backlog_squad.reports.openapi import openapi_document
from backlog_squad.reports.view import View

FORMATS = ("markdown", "json", "csv", "gherkin", "openapi", "decisions")
JSON_VERSION = 1
_SLUG_LENGTH = 60


def export(
    result: RunResult, format: str, *, layout: Layout, fields_html: Mapping[str, Values]
) -> dict[str, bytes]:
    """File name to content, for the live items. A name is plain ASCII and holds no folder.

    Only the CSV reads `layout` and `fields_html`, which must hold every live item.
    """
    view = View(result)
    match format:
        case "markdown":
            return {"backlog.md": _text(markdown_document(view))}
        case "json":
            return {"backlog.json": _json(_json_document(view))}
        case "openapi":
            return {"openapi.json": _json(openapi_document(view))}
        case "decisions":
            return decisions_file(result.backlog)
        case "csv":
            parts = csv_parts(view, layout, fields_html)
            # Without a BOM, Excel reads the accents as cp1252.
            return {
                f"backlog-{n}.csv" if parts[1:] else "backlog.csv": part.encode("utf-8-sig")
                for n, part in enumerate(parts, 1)
            }
        case "gherkin":
            return {
                f"{_slug(view.title(story))}_{story.key}.feature": _text(feature_file(story, view))
                for story in view.stories
                if not story.adopted
            }
    raise UsageError(
        tr(
            'There is no export format "{format}". Choose from {formats}.',
            format=printable(format),
            formats=", ".join(FORMATS),
        )
    )


def decisions_file(backlog: Backlog) -> dict[str, bytes]:
    return {"decisions.md": _text(decisions_document(backlog))}


def _slug(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", fold(title)))[:_SLUG_LENGTH].rstrip("-") or "story"


def _text(text: str) -> bytes:
    return printable(text).encode()


def _json(document: dict[str, Any]) -> bytes:
    return _text(json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def _json_document(view: View) -> dict[str, Any]:
    """What `--json` prints, with each item's text and the spec's requirements added."""
    backlog, summary = view.backlog, view.result.summary()
    written = {"description", "criteria", "contract", "estimate", "priority", "assumptions", "questions"}
    written |= {"files", "new_files", "activity", "done"}
    return {
        "version": JSON_VERSION,
        **summary,
        "language": backlog.language,
        "note": backlog.note,
        "items": [
            entry | item.model_dump(include=written) | {"predecessors": view.predecessors.get(item.key, [])}
            for entry in summary["items"]
            if (item := view.items[entry["key"]]).live
        ],
        "requirements": [requirement.model_dump() for requirement in backlog.requirements],
        "set_aside": [passage.model_dump() for passage in backlog.set_aside],
        "dismissed": backlog.dismissed,
    }
