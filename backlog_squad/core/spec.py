"""A spec as code reads it: its requirements, and what was set aside."""

import re
import unicodedata
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from backlog_squad.core.text import digest

SECTION_SEPARATOR = " > "
GLOSSARY_REASONS = ("Glossary", "Glossário", "Glosario")
"""In en, pt and es. Stored backlogs know their glossary by these words."""

# Emphasis, bullets and table rules come and go when a file is saved another way. A sign or a
# product between numbers (-5, 2*3) is part of what the requirement says.
_LAYOUT = re.compile(r"(?<!\d)\*|\*(?!\s?\d)|[_`|\\•]|(?<!\S)[-+–—](?=\s+\D)|-{3,}")
_QUOTES = str.maketrans("‘’“”–—", "''\"\"--")


class Value(BaseModel):
    """Immutable data that refuses keys it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def wording(text: str) -> str:
    """A loose fingerprint that names a text in ids and stored digests. `versions.meaning` tells a change."""
    bare = _LAYOUT.sub("", unicodedata.normalize("NFKC", text)).translate(_QUOTES)
    return digest("".join(bare.split()))


class Requirement(Value):
    id: str
    """Unique in its spec. As the document spells it, or made from the passage's wording."""
    text: str
    """The whole body, without its own id, so that renumbering leaves it unchanged."""
    section: str = ""
    """The headings above it, outermost first, joined by SECTION_SEPARATOR. No title."""
    labelled: bool = True
    """Whether the id is the document's own."""
    source: str = ""
    """The file's name or the page's path. It is no part of the version, so a requirement may move."""
    shared_id: str = Field("", exclude=True)
    """RF01 for both RF01 and RF01-2, where the documents give two requirements one id. Never stored."""


class SetAside(Value):
    text: str
    reason: str
    section: str = ""
    source: str = ""
    id: str = ""
    """The id that it would have as a requirement. Only a guess of code's has one: Mimi may reclaim it."""
    is_context: bool = True
    """Whether the agents are shown it as background."""

    @property
    def is_glossary(self) -> bool:
        return self.reason.startswith(GLOSSARY_REASONS)


Role = Literal["requirement", "context", "ignore"]


class SectionRole(Value):
    """What a section was taken to be for."""

    section: str
    source: str
    role: Role
    reason: str = ""
    """Why it is not built. In the spec's language."""
    given: bool = False
    """By --role, and not guessed."""


class Spec(Value):
    title: str
    """From the content and never from the file name, so that a file and a pipe agree."""
    language: str
    """A Gherkin language code such as en, pt or es."""
    text: str
    """The whole document as Markdown, but for hidden text and what --role ignores."""
    requirements: tuple[Requirement, ...]
    set_aside: tuple[SetAside, ...] = ()
    sections: tuple[SectionRole, ...] = ()
    warnings: tuple[str, ...] = ()
    """What could not be read, or may have been misread, each with its place."""
