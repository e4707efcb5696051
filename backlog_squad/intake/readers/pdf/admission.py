"""Refuses a PDF that is two files or too large, before any page is drawn.

PDFium unpacks and runs all of a page in one call that nothing can stop, so pypdf weighs the pages first.
"""

import io
import logging
import re
from collections import Counter
from typing import Any

from pypdf import PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError, LimitReachedError

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.intake.limits import MARKUP_LIMIT, Allowance, too_large
from backlog_squad.intake.source import Source

_SECOND_FILE = re.compile(rb"%%EOF[\s\0]*+%PDF-\d")
_DRAWING = re.compile(rb"(?<![A-Za-z])(?:T[jJ]|Do|re|BI|sh|['\"lcvy])(?=[\s/\[(<]|\Z)")
_DRAWN_OBJECT = re.compile(rb"(/[^\s/\[(<]++)\s++Do")
_NAME_ESCAPE = re.compile(rb"#([0-9a-fA-F]{2})")


def locked(name: str) -> UsageError:
    return UsageError(
        tr("{name} is a locked PDF. Save a copy without the password or protection.", name=name)
    )


def damaged(name: str) -> UsageError:
    return UsageError(tr("{name} is a damaged PDF. Export it again from the original document.", name=name))


def admit(source: Source, allowance: Allowance) -> None:
    if _SECOND_FILE.search(source.data):
        raise UsageError(
            tr(
                "{name} holds several PDFs, one after another. Name each file instead, as in `run "
                "a.pdf b.pdf`.",
                name=source.name,
            )
        )
    # pypdf warns of every flaw that it works around, and none is for the user to mend.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = PdfReader(io.BytesIO(source.data)).pages
        allowance.spend(source.name, "pages", len(pages))
        for page in pages:
            if (contents := page.get_contents()) is not None:
                _weigh(contents.get_data(), page.get("/Resources"), 1, source.name, allowance)
    except UsageError:
        raise
    except LimitReachedError as error:
        raise too_large(source.name, MARKUP_LIMIT, tr("unpacked, not counting pictures")) from error
    except (FileNotDecryptedError, DependencyError) as error:
        raise locked(source.name) from error
    except Exception as error:  # pypdf lets KeyError, TypeError and the like out of a damaged file.
        raise damaged(source.name) from error


def _weigh(commands: bytes, resources: Any, times: int, name: str, allowance: Allowance) -> None:
    """A form, which is a piece of a page kept for reuse, costs as much each time that it is drawn."""
    allowance.spend(name, "markup", times * len(commands))
    allowance.spend(name, "elements", times * _DRAWING.subn(b"", commands)[1])
    objects = resources.get_object().get("/XObject") if resources else None
    for drawn, count in Counter(_DRAWN_OBJECT.findall(commands) if objects else ()).items():
        key = _NAME_ESCAPE.sub(lambda found: bytes([int(found[1], 16)]), drawn).decode(errors="replace")
        found = objects.get_object().get(key) if objects else None
        if found and (form := found.get_object()).get("/Subtype") == "/Form":
            _weigh(form.get_data(), form.get("/Resources", resources), times * count, name, allowance)
