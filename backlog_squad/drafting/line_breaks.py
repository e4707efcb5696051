r"""Mends line breaks that a model escaped twice, so that they arrived as the two characters \n."""

import re

_SEGMENT = r"(?:\\++(?!n(?![a-z]|\d\w)|r\\n)[\w.$-]++)"
_PIECES = re.compile(
    rf"""
    # A backslash in code, in quotation marks or in a path is meant as it stands.
      ```\w*\n[\s\S]*?``` | ``` | `[^`\n]+`
    | \"\"\" | (?<![\w\\])"(?:[^"\\\n]|\\.)*+" | (?<!\w)'[^'\s]*+' | “[^“”\n]*+”
    | (?:\b[A-Za-z]: | %\w+% | (?<!\S)(?:\.\.?|~))(?=\\(?!n[^a-z0-9])){_SEGMENT}+
    | (?<![\w\\])\w++(?=(?:\\n[a-z]\w*+)++(?:\\(?!n|r\\n)|\.[a-z])){_SEGMENT}+
    | (?:\\\\[\w.$-]++ | \\(?!n|r\\n)\w[\w.$-]++){_SEGMENT}*
    | (?P<breaks>(?:(?:\\r)?\\n)+)
    """,
    re.VERBOSE,
)
_LIST_ENTRY = re.compile(r" *(?:[-*•|]|\d+[.)]) ")


def with_line_breaks(text: str) -> str:
    if "\\n" not in text:
        return text
    # A model that escapes everything twice leaves no bare quotation mark either.
    source = text if re.search(r'(?<!\\)"', text) else text.replace('\\"', '"')
    one_long_line = "\n" not in text and sum(bool(piece["breaks"]) for piece in _PIECES.finditer(source)) > 1

    def mend(piece: re.Match[str]) -> str:
        if piece["breaks"] and _ends_a_line(source, piece.start(), piece.end(), one_long_line):
            return "\n" * piece["breaks"].count("n")
        return piece[0]

    mended = _PIECES.sub(mend, source)
    return text if mended == source else mended.strip()


def _ends_a_line(text: str, start: int, end: int, one_long_line: bool) -> bool:
    before, after = text[max(start - 2, 0) : start], text[end : end + 1]
    if _LIST_ENTRY.match(text, end):
        return True
    if before.endswith(("^", "/", "=")) or after in (",", ".", ";", ")", "/"):
        return False
    if before.endswith((" ", "(")) or not before:
        # Standing as a word of its own, it is being spoken of: "split on \n and trim".
        return after.isupper() or text.startswith("  ", end) or (before in (". ", ", ") and after.isalpha())
    # One "logs\new" is a path. Several such in a text with no real line break are its lines.
    return one_long_line or not (before[-1].isalnum() and after.islower())
