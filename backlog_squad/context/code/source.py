"""A source file without its comments, and without its literals."""

import re
from collections.abc import Iterator
from functools import cached_property

from backlog_squad.context.code import paths

_QUOTED = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'"""
_QUOTED_LINES = r""""(?:[^"\\]|\\[\s\S])*+"?|'(?:[^'\\]|\\[\s\S])*+'"""
_HEREDOC = r"""<<[<~-]?["']?([A-Z_]++)[\s\S]*?(?:\n[ \t]*+\1\b|\Z)"""
_BLOCK = r'"""[\s\S]*?(?:"""|\Z)|' + r"'''[\s\S]*?(?:'''|\Z)"
_SLASH_STAR = r"/\*[\s\S]*?(?:\*/|\Z)"
_WITH_SLASHES = re.compile(rf"{_BLOCK}|{_QUOTED}|`[^`]*+`|//.*|{_SLASH_STAR}")
_WITH_HASHES = re.compile(rf"{_BLOCK}|{_QUOTED}|#.*")
_SYNTAX = {
    **dict.fromkeys(("py", "ex", "exs", "r", "pl", "graphql"), _WITH_HASHES),
    "cs": re.compile(rf'{_BLOCK}|@\$?"(?:[^"]|"")*+"?|{_QUOTED}|//.*|{_SLASH_STAR}'),
    "rb": re.compile(rf"{_HEREDOC}|{_QUOTED_LINES}|#.*|\n=begin[\s\S]*?(?:\n=end|\Z)"),
    "php": re.compile(rf"{_HEREDOC}|{_QUOTED_LINES}|//.*|#(?!\[).*|{_SLASH_STAR}"),
    "rs": re.compile(rf""""(?:[^"\\]|\\[\s\S])*+"?|'\\?.'|//.*|{_SLASH_STAR}"""),
    "sql": re.compile(rf"'[^']*+'|--.*|{_SLASH_STAR}"),
}
_BRACKET = re.compile(r"[(){}\[\]]")


class Source:
    """`bare` has every position of `text`, so what is found in one can be looked up in the other."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.suffix = path, paths.suffix(path)
        self.text = text
        self.bare = _SYNTAX.get(self.suffix, _WITH_SLASHES).sub(_blank, text)

    def in_code(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Matches that may take in a literal, but do not start inside one or in a comment."""
        return (found for found in pattern.finditer(self.text) if self.bare[found.start()] == found[0][0])

    def end_of(self, opening: int) -> int:
        """Where the bracket at this position closes."""
        return self._closings.get(opening, opening)

    def level(self, opening: int) -> str:
        """What is between a pair of brackets, with nothing left in the brackets inside it."""
        pieces, start, end = [], opening + 1, self.end_of(opening)
        while inner := _BRACKET.search(self.bare, start, end):
            pieces.append(self.bare[start : inner.end()])
            start = self.end_of(inner.start()) + 1
            pieces.append(self.bare[start - 1])
        return "".join([*pieces, self.bare[start:end]])

    @cached_property
    def _closings(self) -> dict[int, int]:
        closings, open_at = {}, []
        for bracket in _BRACKET.finditer(self.bare):
            if bracket[0] in "({[":
                open_at.append(bracket.start())
            elif open_at:
                closings[open_at.pop()] = bracket.start()
        return closings


def _blank(found: re.Match[str]) -> str:
    text = found[0]
    return f'"{" " * (len(text) - 2)}"' if text[0] in "\"'`" and len(text) > 1 else " " * len(text)
