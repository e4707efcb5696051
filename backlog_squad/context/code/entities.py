"""The types and tables that a file declares, with the names of their fields or members."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from backlog_squad.context.code import paths
from backlog_squad.context.code.source import Source

_MOST_MEMBERS = 30
_ID = r"[A-Za-z_]\w{0,60}+"
_MACHINERY = re.compile(
    r"(?:\B(?:Admin|Controller|Handler|Repository|Service|Endpoint|Formatter|Impl)|Props|^Migration)$"
)
"""Their fields are what they work with, and say nothing of the business."""
_SECRETS = re.compile(r"(?i)(?:key|token|secret|password|credential)s?$")
"""Constants of such a type look like an enum, and may be the secrets themselves."""
_BRACED = re.compile(
    r"(?P<kind>class|interface|struct|record|enum|model|message|type)(?: class)? (?P<name>[A-Z]\w{0,60}+)"
    r"(?:<[^>\n]{0,80}>)?(?P<rest>[^{(;\n]{0,200}+)(?:\n[ \t]*+(?=\{))?(?P<open>[{(])"
)
_SCHEMA_CALL = re.compile(
    rf"const ({_ID}) = (?:new )?[\w.]{{0,30}}(?:Schema|Table|\.object|\.define)\([^{{)]{{0,60}}\{{"
)
_MODIFIERS = r"(?:(?:public|private|protected|readonly|pub|val|var|let|final|override|lateinit) ++)*+"
_NAME_FIRST = re.compile(rf"(?m)(?:^|[,;])[ \t]*+(?:@\w++(?:\(\))? *+)*+{_MODIFIERS}({_ID})[?!]? *+:(?!:)")
_TYPE_FIRST = re.compile(rf"(?<=[\w>\]?] )\$?({_ID})\s*+(?:[;,]|=(?![>=])|\{{|\Z)")
_ANNOTATION = re.compile(r"@[\w.]++(?:\(\))?")
_NO_FIELD = re.compile(r"(?:\)|\b(?:class|enum|use|const)\b)[^;{\n]*+")
_NUMBERED = re.compile(rf"({_ID}) *+= *+\d")
_LINE_START = re.compile(rf"(?m)^[ \t]*+({_ID})[ \t]++[\w*\[]")
_ENUM_MEMBER = re.compile(rf"(?:\A|,|\bcase )\s*+(?:\[\]\s*+)?(?:case )?({_ID})")
_JSON_TAG = re.compile(rf"""(?m)^[ \t]*+({_ID})[ \t][^`\n]*+`[^`\n]*?json:"({_ID})""")
_WORD_LITERAL = re.compile(r"""["']([^\W\d][\w -]{0,30})["']""")
_UNION = re.compile(rf"""type ({_ID}) =\s*+\|?((?:\s*+["'][\w -]++["']\s*+\|?){{2,}}+)""")
_GO_CONSTANTS = re.compile(r"\nconst \(")
_GO_CONSTANT = re.compile(
    rf"""(?m)^\t({_ID})(?: ++([A-Z]\w*+) ++= (?:"([\w -]{{1,30}})")?|[ \t]*+(?://.*)?$)"""
)
_INDENTED = re.compile(rf"class ({_ID})(.*)((?:\n(?:[ \t].*)?(?=\n|\Z))*+)")
_PYTHON_FIELD = re.compile(r"(?m)^(?: {4}|\t)([A-Za-z]\w{0,60}+) *+[:=]")
_RUBY_FIELD = re.compile(rf"(?:belongs_to|has_many|has_one|attribute|field|enum) :?({_ID})")
_SQL_NAME = rf"""(?:[\w"`\[\]]{{1,60}}\.)?["`\[]?({_ID})["`\]]?"""
_CREATE = re.compile(rf"(?i)create (?:table|type) (?:if not exists )?{_SQL_NAME}\s*+(as enum\s*+)?\(")
_ALTER = re.compile(rf"(?i)alter table (?:if exists |only )?{_SQL_NAME}([^;]{{0,2000}})")
_DISCARDED = re.compile(rf"(?i)(?:alter|drop) table (?:if exists )?{_SQL_NAME}\s*+(?:rename to|;)")
_NO_COLUMN = (
    r"(?!(?:constraint|primary|foreign|unique|check|exclude)\b|(?:key|index)\b\s*+[\w`]*+\s*+\((?!\d))"
)
"""`KEY by_member (member_id)` is an index, and `key varchar(20)` a column."""
_COLUMN = re.compile(rf"(?i)(?:\A|,)\s*+{_NO_COLUMN}{_SQL_NAME}")
_ADDED = re.compile(rf"(?i)\badd (?:column )?+(?:if not exists )?+{_NO_COLUMN}{_SQL_NAME}")
_ALLOWED = re.compile(rf"(?i)check\s*+\(\s*+{_SQL_NAME}\s++in\s*+\(([^)]{{0,600}})\)")
_BUILT_TABLE = re.compile(rf"""(?:create_table |Schema::(?:create|table)\()[:"']({_ID})""")
_BUILT_COLUMN = re.compile(rf"""(?:\bt\.|\$table->)(?!index|drop|check)\w++[ (][:"']({_ID})""")
_SYMBOL = re.compile(
    r"(?m)^[ \t]{0,8}+(?:(?:export|default|async|pub|public|static|abstract|sealed|final|data|partial) )*+"
    r"(?:(?:class|interface|type|struct|enum|record|module|defmodule|def|fn|fun|function"
    r"|func(?: \([^)\n]*+\))?) "
    r"(?:self\.)?|(?<=export )const |(?<![ \t])const (?=[A-Z][a-z])|rpc |"
    r"(?<=public |static | async )[\w<>\[\]?,.]++ )([A-Za-z]\w{0,60}+)"
)


@dataclass(frozen=True)
class Entity:
    name: str
    members: tuple[str, ...]
    is_enum: bool = False

    @cached_property
    def key(self) -> str:
        """The same for a table and its class: `loan_items` and `LoanItem`."""
        return _key(self.name.partition(".")[0])

    def is_at_home(self, path: str) -> bool:
        """Whether it is a thing of the business, by the file that declares it."""
        return _home_of(path) in (None, self.key)

    def __str__(self) -> str:
        shown = [*self.members[:_MOST_MEMBERS], *["…"] * (len(self.members) > _MOST_MEMBERS)]
        return f"{self.name}: {' | '.join(shown)}" if self.is_enum else f"{self.name}({', '.join(shown)})"


def entities_in(source: Source) -> list[Entity]:
    readers = {"sql": [_tables], "py": [_indented], "rb": [_indented, _built_tables]}.get(
        source.suffix, [_braced, _literal_enums, _built_tables]
    )
    found = (entity for read in readers for entity in read(source))
    return [entity for entity in found if entity.members and not _is_left_out(entity)]


def symbols_in(source: Source) -> list[str]:
    """Its types and functions, by name."""
    names = _SYMBOL.findall(source.bare)
    # Java's accessors repeat the fields, and would crowd out the methods that do something.
    return list(dict.fromkeys(n for n in names if source.suffix != "java" or not re.match("[gs]et[A-Z]", n)))


@lru_cache(maxsize=1)
def _home_of(path: str) -> str | None:
    """The key of the entity that the file is named after, or None where any entity is at home."""
    return None if paths.is_domain(path) or paths.is_migration(path) else _key(paths.subject(path)[0])


def _key(name: str) -> str:
    return re.sub(r"[_-]|(?:ies|y|e?s|e)$", "", name.lower())


def _is_left_out(entity: Entity) -> bool:
    return bool(_MACHINERY.search(entity.name) or (entity.is_enum and _SECRETS.search(entity.name)))


def _entity(name: str, members: Iterable[str], is_enum: bool = False) -> Entity:
    return Entity(name, tuple(dict.fromkeys(members)), is_enum)


def _braced(source: Source) -> Iterator[Entity]:
    for found in _BRACED.finditer(source.bare):
        opening = found.start("open")
        body = source.level(opening)
        if source.suffix == "proto":
            yield _entity(found["name"], _NUMBERED.findall(body), is_enum=found["kind"] == "enum")
        elif found["kind"] == "enum":
            members = body.split() if source.suffix in ("prisma", "graphql") else _ENUM_MEMBER.findall(body)
            yield _entity(found["name"], filter(str.isidentifier, members), is_enum=True)
        elif source.suffix in ("go", "prisma"):
            if source.suffix == "prisma" or "struct" in found["rest"]:
                # A client knows a field by its name in JSON.
                tags = dict(_JSON_TAG.findall(source.text[opening : source.end_of(opening)]))
                fields = (
                    name for name in _LINE_START.findall(body) if source.suffix != "go" or name[0].isupper()
                )
                yield _entity(found["name"], (tags.get(name, name) for name in fields))
        elif source.suffix in ("java", "cs", "php", "dart", "groovy", "c", "h", "cpp", "hpp"):
            names = _TYPE_FIRST.findall(_NO_FIELD.sub(")", _ANNOTATION.sub("", body)))
            yield _entity(found["name"], (name for name in names if name[0] != "_" and not name.isupper()))
        else:
            yield _entity(found["name"], _NAME_FIRST.findall(body))
    for found in _SCHEMA_CALL.finditer(source.bare):
        yield _entity(found[1], _NAME_FIRST.findall(source.level(found.end() - 1)))


def _literal_enums(source: Source) -> Iterator[Entity]:
    """TypeScript's unions of words, and Go's blocks of constants of one type."""
    for found in source.in_code(_UNION):
        yield _entity(found[1], _WORD_LITERAL.findall(found[2]), is_enum=True)
    for found in _GO_CONSTANTS.finditer(source.bare):
        constants = _GO_CONSTANT.findall(source.text[found.end() : source.end_of(found.end() - 1)])
        if len(constants) > 1 and (kind := constants[0][1]):
            members = (value or name for name, its_kind, value in constants if its_kind in (kind, ""))
            yield _entity(kind, members, is_enum=True)


def _indented(source: Source) -> Iterator[Entity]:
    field = _PYTHON_FIELD if source.suffix == "py" else _RUBY_FIELD
    for name, bases, body in _INDENTED.findall(source.bare):
        yield _entity(name, field.findall(body), is_enum="Enum" in bases or "Choices" in bases)


def _tables(source: Source) -> Iterator[Entity]:
    # SQLite changes a table by way of a copy, which is gone by the end of the script.
    discarded = {found[1]: found.start() for found in _DISCARDED.finditer(source.bare)}
    for found in _CREATE.finditer(source.bare):
        if found.start() < discarded.get(found[1], 0):
            continue
        opening = found.end() - 1
        written = source.text[opening : source.end_of(opening)]
        if found[2]:
            yield _entity(found[1], _WORD_LITERAL.findall(written), is_enum=True)
            continue
        # The brackets of SQL Server's [names] are not nesting, so only round ones are emptied.
        body = re.sub(r"\((\d?)[^()]*+\)", r"(\1)", source.bare[opening + 1 : source.end_of(opening)])
        yield _entity(found[1], _COLUMN.findall(body))
        for column, values in _ALLOWED.findall(written):
            yield _entity(f"{found[1]}.{column}", _WORD_LITERAL.findall(values), is_enum=True)
    for table, changes in _ALTER.findall(source.bare):
        yield _entity(table, _ADDED.findall(changes))


def _built_tables(source: Source) -> Iterator[Entity]:
    """The migrations of Rails and Laravel."""
    tables = list(source.in_code(_BUILT_TABLE)) if source.suffix in ("rb", "php") else []
    for table, following in zip(tables, [*tables[1:], None], strict=False):
        end = following.start() if following else len(source.text)
        yield _entity(table[1], _BUILT_COLUMN.findall(source.text, table.end(), end))
