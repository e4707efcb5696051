"""Reads tool arguments the way models really send them: other names, wrappers, text for lists."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Self

from backlog_squad.core.text import fold, printable
from backlog_squad.drafting.line_breaks import with_line_breaks

_NAMES = {
    "key": "chave clave",
    "type": "tipo tipoitem itemtype workitemtype",
    "parent_id": "parent parentkey idpai pai paiid padre",
    "theme": "tema",
    "title": "titulo name nome",
    "requirement_ids": "requirements requirementid requisitos idsrequisitos",
    "description": "descricao descripcion body",
    "criteria": "acceptancecriteria criterios criteriosaceite criteriosdeaceite criteriosdeaceitacao "
    "criteriosaceitacao criteriosdeaceptacion scenarios",
    "contract": "contrato",
    "estimate": "hours storypoints points effort estimativa estimacion",
    "priority": "prioridade prioridad",
    "depends_on": "dependencies dependencias dependede",
    "assumptions": "premissas supuestos",
    "questions": "openquestions perguntas questoes preguntas",
    "items": "itens workitems features stories tasks calls",
    "reason": "motivo razao",
    "keep": "",
    "mismatches": "",
    "new_files": "",
    "remove": "",
    "set_aside": "",
    "reclaim": "reclaimed",
}
_CANONICAL = {
    alias: name for name, more in _NAMES.items() for alias in (name.replace("_", ""), *more.split())
}
_WRAPPERS = ("properties", "arguments", "fields")
_TYPES = {
    "feature": "feature epic funcionalidade",
    "story": "story userstory historia historiadeusuario productbacklogitem pbi requirement issue",
    "task": "task tarefa tarea",
}
_MAX_DEPTH = 6


def renamed(raw: Any) -> Any:
    """A mapping under our own names, without wrappers or nulls. Anything else is left to validation."""
    if not isinstance(raw, dict):
        return raw
    fields: dict[str, Any] = {}
    for name, value in raw.items():
        plain = _plain(name)
        if plain in _WRAPPERS and isinstance(inner := _decoded(value), dict):
            fields |= renamed(inner)
        elif value is not None and not (
            value in ("", 0) and _CANONICAL.get(plain) in ("estimate", "priority")
        ):
            fields[_CANONICAL.get(plain, plain)] = value
    return fields


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(as_text, value))
    if isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False)
    # Gemini sends every number as a float.
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return printable(text.replace("\r\n", "\n")).strip()


def as_prose(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(as_prose, value)).strip()
    return with_line_breaks(as_text(value))


def as_lines(value: Any) -> tuple[str, ...]:
    value = _decoded(value)
    entries = value if isinstance(value, list | tuple) else as_prose(value).splitlines()
    return tuple(filter(None, map(as_prose, entries)))


def as_entries(value: Any) -> list[Any]:
    """A list, whether it came as one, as JSON in a string, or as its only entry."""
    value = _decoded(value)
    return list(value) if isinstance(value, list | tuple) else [value] if value else []


def as_ids(value: Any) -> tuple[str, ...]:
    return tuple(id_.strip() for line in as_lines(value) for id_ in re.split("[,;]", line) if id_.strip())


def as_type(value: Any) -> Any:
    plain = _plain(value)
    return next((kind for kind, names in _TYPES.items() if plain in names.split()), value or None)


@dataclass
class Call:
    """All that one reply asks for, however many tool calls it was spread over."""

    items: list[Any] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    set_aside: list[tuple[str, str]] = field(default_factory=list)
    reclaim: list[tuple[str, str]] = field(default_factory=list)
    mismatches: list[Any] = field(default_factory=list)
    made: bool = True
    """False when the model answered in words and called nothing."""

    @property
    def empty(self) -> bool:
        return not (self.items or self.keep or self.remove or self.set_aside or self.reclaim)

    @classmethod
    def read(cls, arguments: Any) -> Self:
        call = cls(made=arguments != {"calls": []})
        call._gather(arguments, 0)
        return call

    def _gather(self, raw: Any, depth: int) -> None:
        value = renamed(_decoded(raw))
        if isinstance(value, list) and depth < _MAX_DEPTH:
            for entry in value:
                self._gather(entry, depth + 1)
        elif (
            not isinstance(value, dict)
            or depth == _MAX_DEPTH
            or value.keys() & {"title", "key", "description"}
        ):
            self.items.append(value)
        elif value.keys() & {"items", "keep", "remove", "set_aside", "reclaim", "mismatches"}:
            self.keep += as_ids(value.get("keep", []))
            self.remove += as_ids(value.get("remove", []))
            self.set_aside += _with_reasons(value.get("set_aside", []))
            self.mismatches += as_entries(value.get("mismatches"))
            self.reclaim += _with_reasons(value.get("reclaim", []))
            self._gather(value.get("items", []), depth + 1)
        elif value:
            self.items.append(value)


def _with_reasons(value: Any) -> list[tuple[str, str]]:
    passages = _decoded(value)
    named = map(renamed, passages if isinstance(passages, list) else [passages])
    entries = (each if isinstance(each, dict) else {"id": each} for each in named)
    return [(as_text(entry.get("id", "")), as_text(entry.get("reason", ""))) for entry in entries]


def _plain(name: Any) -> str:
    return re.sub("[^a-z]", "", fold(str(name)))


def _decoded(value: Any) -> Any:
    """A list or an object that came as JSON inside a string."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value
