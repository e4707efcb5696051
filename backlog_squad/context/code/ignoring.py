"""The rules of one .gitignore, for a folder that git cannot be asked about."""

import re
from functools import lru_cache

from pathspec import GitIgnoreSpec

_WILDCARD = re.compile(r"\[.*\]|[*?/!\\]")


class IgnoreFile:
    def __init__(self, text: str) -> None:
        lines = [line for line in text.splitlines() if line.strip() and line[0] != "#" and _is_valid(line)]
        self._rules = [(max(_WILDCARD.split(line.strip()), key=len), line) for line in lines]

    def ignores(self, path: str) -> bool | None:
        """None where no rule speaks of it. A folder's path ends with a slash."""
        # Such files have hundreds of rules. Only the few whose plain text is in the path need a match.
        lines = tuple([line for plain, line in self._rules if plain in path])
        return _spec(lines).check_file(path).include if lines else None


@lru_cache(maxsize=2_000)
def _spec(lines: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(lines)


def _is_valid(line: str) -> bool:
    """Git too passes over a line that it cannot read."""
    try:
        _spec((line,))
    except (ValueError, re.error):
        return False
    return True
