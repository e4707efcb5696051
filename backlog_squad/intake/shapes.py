"""What a line or a sentence looks like, wherever it stands."""

import re

from backlog_squad.intake.vocabulary import Part, follows, is_field, obliges, opens, part_named, reads

NUMBERED = re.compile(
    r"((?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*)[.)]?\s+(?:[-–—] )?(?=[^\W\d])(?!.{3,20} 20\d\d$)"
)
"""The number of a heading, and not the day of a date."""

_FIELD = re.compile(r"([^\W\d][\w ,/()'’-]{0,40}):(?:\s|$)")
_ITEM = re.compile(
    r"(?:([-*+–—])\s+|([•◦▪▫■●○·‣➢►✓])\s*|(\d{1,3}[.)]|\(?[a-z]\)|\(\d{1,3}\))\s+)(?:\[[ xX]\] )?"
)
_CLAUSE_BREAK = re.compile(r"[.:;,] ")
_DATED = re.compile(r"\d[./-]\d|\b(?:19|20)\d\d\b|\b[vV]\d")
_LEADERS = ("....", ". . .", "……")


def list_mark(text: str) -> tuple[str, str] | None:
    """The marker ("-" for any bullet, else as typed) and the rest, if the text starts as a list item does."""
    found = _ITEM.match(text)
    return (found[3] or "-", text[found.end() :]) if found else None


def field_name(text: str) -> str:
    """The "Priority" of "Priority: High"."""
    found = _FIELD.match(text)
    return found[1] if found else ""


def starts_a_field(text: str) -> bool:
    return is_field(field_name(text) or text)


def starts_a_flow(text: str) -> bool:
    """As "Main flow:" does, whose numbers count steps."""
    return reads("<flow><field_kind>?", field_name(text) or text)


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def is_dated(text: str) -> bool:
    """Whether it has a date or a version."""
    return bool(_DATED.search(text))


def looks_like_title(line: str, *, long: bool = False) -> bool:
    fits = len(line) <= 200 if long else len(line) <= 80 and len(line.split()) <= 10
    if not (line and fits) or line[-1] in ".,;!" or line[0].islower():
        return False
    return not dangles(line) and not obliges(line)


def names_a_section(line: str) -> bool:
    """Whether a line with no mark at all can only be a heading."""
    if not looks_like_title(line) or ":" in line or is_field(line):
        return False
    part = part_named(line)
    return part is not None and (part is not Part.REQUIREMENTS or len(line.split()) <= 4)


def is_metadata(text: str) -> bool:
    """As in "Author: Ana" or "Version 2"."""
    name, colon, _ = text.partition(":")
    return (bool(colon) and reads("<metadata>", name)) or opens(r"<metadata>v?\d", text)


def is_contents_line(text: str) -> bool:
    return text[-1:].isdigit() and text[-16:].rstrip("0123456789").rstrip().endswith(_LEADERS)


def is_page_number(text: str) -> bool:
    return reads(r"<page>\d+ (?:(?:\w{2,3} )?\d+ )?", text)


def is_story(text: str) -> bool:
    """As in "As a clerk, I want to ...", with or without a name before it."""
    told = text[len(field_name(text)) :]
    return opens("<as_a>", told) and obliges(told)


def narrates(text: str) -> bool:
    """Whether it is a sentence such as "The clerk scans each box.", and not a name or a citation."""
    return text.endswith(".") and len(text.split()) > 3 and opens("<subject>[a-z]", text)


def product_acts(text: str) -> bool:
    """Whether it tells what will be built, as in "The app sends a reminder" or "We will add search"."""
    return any(opens(r"<product>(?!<as_it_is>)\w|.*\b<we_will>", part) for part in _CLAUSE_BREAK.split(text))


def makes_an_exception(text: str) -> bool:
    """As in "Other currencies are out, but each price must carry its currency code"."""
    return any(follows("but", "needs", sentence) for sentence in text.replace(";", ".").split(". "))


def only_presents(text: str) -> bool:
    """Whether it is a caption, or one sentence about the document itself."""
    if len(text) > 200:
        return False
    about = "." not in text[:-1] and opens(r"<this_document>(?:\w+ ){0,6}<describes>", text)
    _, number, after = [*text.split(maxsplit=2), "", "", ""][:3]
    by_chapter = bool({".", "-"} & set(number)) and after[:1].isupper() and text[-1] != "."
    caption = opens(r"<caption>\d", text) and (number[-1:] in ".:" or after[:1] in "-–—" or by_chapter)
    return (about or caption) and not obliges(text, firmly=True)


def explains_requirements(text: str) -> bool:
    """As in "These requirements describe what the system must do", whose "must" demands nothing."""
    subject = r"(?:\w+ ){0,3}<the_requirements>(?:\w+ ){0,2}"
    what = r"<defines><what>(?:\w+ ){0,3}<product>"
    says = opens(rf"(?:{subject})?{what}|{subject}<defines>(?:\w+ )?<the_requirements>", text)
    return says and "." not in text[:-1] and not has_digit(text) and "\n" not in text


def dangles(line: str) -> bool:
    """Whether a sentence cannot end here, so that an id or a number on the next line continues it."""
    last = line[-20:].rpartition(" ")[2]
    return line.endswith((",", "(", "/", "&")) or (last[-1:].islower() and reads("<dangling>", last))


def refers_back(text: str) -> bool:
    return text[:1].islower() or opens("<refers_back>", text)
