"""The language of messages. It is chosen before the settings are read, since `--help` reads none."""

import io
import locale
import os
import re
import sys
from pathlib import Path

from backlog_squad.core.messages import supported

_SETTING = "BACKLOG_SQUAD_LANG"
_HAS_A_VALUE = re.compile(rb"%b[ \t]*=[ \t]*\S" % _SETTING.encode())


def chosen_language() -> str:
    """A setting that names no language of ours is refused later, with the other settings."""
    setting = os.environ.get(_SETTING, "").strip("\"' \t") or _from_dotenv()
    return supported(setting) or supported(_of_locale()) or "en"


def _from_dotenv() -> str:
    try:
        data = Path(".env").read_bytes() if Path(".env").is_file() else b""
    except OSError:
        return ""
    # Most files leave it empty, and need not wait for these imports. UTF-16 has a zero beside each letter.
    if not _HAS_A_VALUE.search(data.replace(b"\0", b"")):
        return ""
    from dotenv.parser import parse_stream

    from backlog_squad.intake.encoding import decoded

    values = {line.key: line.value for line in parse_stream(io.StringIO(decoded(data) or ""))}
    return (values.get(_SETTING) or "").strip()


def _of_locale() -> str:
    named = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if not named and sys.platform == "win32":
        # Windows sets none of those, and names its locales as in Portuguese_Brazil.
        return locale.normalize((locale.getlocale()[0] or "").partition("_")[0])
    return named
