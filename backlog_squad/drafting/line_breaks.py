r"""Mends line breaks that a model escaped twice, so that they arrived as the two characters \n."""

import re

_SEGMENT = r"(?:\\++(?!n(?![a-z]|\d\w)|r\\n)[\w.$-]++)"
_PIECES = re.compile(
    rf"""
    # A backslash in code, in quotation marks or in a path is meant as it stands.
      ```[^`\\\n]*+\n[\s\S]*?``` | ~~~\w*\n[\s\S]*?~~~ | ``` | `[^`\n]+`
    | \"\"\" | (?<![\w\\])"(?:[^"\\\n]|\\.)*+" | (?<!\w)'[^'\s]*+' | “[^“”\n]*+” | «[^«»\n]*+»
    | (?:\b[A-Za-z]: | %\w+% | (?<!\S)(?:\.\.?|~))(?=\\(?!n[^a-z0-9])){_SEGMENT}+
    | (?:\\\\[\w.$-]++ | \\(?!n|r\\n)\w[\w.$-]++){_SEGMENT}*
    | (?P<breaks>(?:(?:\\r)?\\n)+) (?P<tabs>(?:\\t)*+(?![a-z]))?
    """,
    re.VERBOSE,
)
_LIST_ENTRY = re.compile(r" *(?:[-*•|]|\d+[.)]|[a-z]\)) ")
_NEXT_CLAUSE = re.compile(
    r"(?:so|given|when|then|and|but|quero|quiero|para|dad[oa]|[qc]uando|então|entonces|[ey]|mas|pero) "
    r"|\w+:"  # A key, as in a contract written in YAML.
)


def with_line_breaks(text: str) -> str:
    if "\\n" not in text:
        return text
    # A model that escapes everything twice leaves no bare quotation mark either.
    source = text if re.search(r'(?<!\\)"', text) else text.replace('\\"', '"')
    has_lines = "\n" in text

    def mend(piece: re.Match[str]) -> str:
        if piece["breaks"] and _ends_a_line(source, piece.start(), piece.end(), has_lines):
            return "\n" * piece["breaks"].count("n") + "  " * (piece["tabs"] or "").count("t")
        return piece[0]

    mended = _PIECES.sub(mend, source)
    return text if mended == source else mended.strip()


def _ends_a_line(text: str, start: int, end: int, has_lines: bool) -> bool:
    r"""In doubt it does not: a \n that is left can still be read, and a path that is broken cannot."""
    before, after = text[max(start - 2, 0) : start], text[end : end + 1]
    if _LIST_ENTRY.match(text, end):
        return not (before.endswith(" ") and text.startswith(" - ", end))
    if before.endswith(("^", "/", "=")) or after in (",", ".", ";", ")", "/", "$"):
        return False
    if has_lines and not (before.endswith((".", ":")) or text.startswith("  ", end)):
        # A model that writes real line breaks elsewhere most likely means this one as it stands.
        return False
    if before.endswith((" ", "(")) or not before:
        # Standing as a word of its own, it is being spoken of: "split on \n and trim".
        return after.isupper() or text.startswith("  ", end) or (before in (". ", ", ") and after.isalpha())
    # "logs\new" is a path, and "Como cliente\nquero estornar" is two lines.
    in_a_name = (before[-1].isalnum() or before[-1] in ")}>") and after.islower()
    return not in_a_name or bool(_NEXT_CLAUSE.match(text, end))
