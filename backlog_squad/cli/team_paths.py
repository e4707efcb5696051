"""The files that a team file names. It may have come with a clone, so they must be inside its folder."""

import os
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from backlog_squad.cli.team_file import Entry, nearest
from backlog_squad.core.messages import tr
from backlog_squad.core.text import shorten

DOCUMENTS = (".md", ".markdown", ".txt", ".docx", ".doc", ".pdf", ".html", ".htm", ".mht")
_NEIGHBOURS = 2000


def located(entry: Entry, typed: str) -> str:
    """Where it would be, with links followed. Judged as text first: Windows connects to a //server/share."""
    from backlog_squad.backlog.validation import path_mistake

    relative = typed.replace("\\", "/")
    return "" if path_mistake(relative) else os.path.realpath(entry.file.parent / relative)


def path_in(entry: Entry, key: str, typed: str) -> Path:
    """As seen from the working folder."""
    folder, shown = entry.file.parent.resolve(), f'"{shorten(typed, 120)}"'
    if not (real := located(entry, typed)):
        raise entry.mistake(
            key, tr("{shown} must be a path inside the file's folder, such as specs/refunds.md.", shown=shown)
        )
    if not Path(real).is_relative_to(folder):
        raise entry.mistake(key, tr("{shown} is a link that leads out of the file's folder.", shown=shown))
    path = folder / typed.replace("\\", "/")
    if not os.path.exists(real):  # noqa: PTH110 - Path.exists raises on a name that is too long
        raise entry.mistake(
            key,
            tr(
                "{shown} does not exist. {neighbour}", shown=shown, neighbour=_neighbour(folder, path)
            ).rstrip(),
        )
    if _may_hold_a_key(Path(real), folder):
        raise entry.mistake(key, tr("{shown} may hold secrets, so it is not read.", shown=shown))
    return Path(os.path.relpath(path))


def flow_of(entry: Entry) -> Path | None:
    from backlog_squad.flows.files import BUNDLED, path_of, read_flow

    typed = entry.keys.get("flow")
    if typed is None or typed == "":
        return None
    if not isinstance(typed, str):
        raise entry.mistake("flow", tr("it takes text in quotes."))
    if typed.isalpha() and typed not in BUNDLED and not (entry.file.parent / typed[:200]).exists():
        raise entry.mistake(
            "flow",
            tr(
                'there is no flow "{typed}". {nearest}',
                typed=shorten(typed, 60),
                nearest=nearest(typed, BUNDLED),
            ),
        )
    # Trust is given to a path, which must not depend on the working folder.
    path = path_of(typed) if typed in BUNDLED else path_in(entry, "flow", typed).resolve()
    if read_flow(path, "").flow.kind != "backlog":
        raise entry.mistake("flow", tr('"{typed}" is a flow for `council`.', typed=typed))
    return path


def _may_hold_a_key(real: Path, folder: Path) -> bool:
    """A pipeline keeps its token in .git. A document such as password-reset.md is only about secrets."""
    from backlog_squad.context.privacy import is_private

    if ".git" in (part.lower() for part in real.relative_to(folder).parts):
        return True
    return real.is_file() and real.suffix.lower() not in DOCUMENTS and is_private(Path(real.name))


def _neighbour(folder: Path, missing: Path) -> str:
    """Each step that is not there is replaced by the most similar one that is."""
    found = folder
    for step in missing.relative_to(folder).parts:
        try:
            names = {each.name.lower(): each.name for each in islice(found.iterdir(), _NEIGHBOURS)}
        except OSError:
            return ""
        if not (close := get_close_matches(step[:200].lower(), names, n=1, cutoff=0.5)):
            return ""
        found /= names[close[0]]
    return tr('Did you mean "{found}"?', found=found.relative_to(folder).as_posix())
