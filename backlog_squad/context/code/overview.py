"""A repository on one page, whatever its size."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest

from backlog_squad.context.code import paths
from backlog_squad.context.code.declarations import Declarations
from backlog_squad.core.text import shorten

_MOST_FOLDERS = 30
_DELIVERY = re.compile(
    r"^\.|(?:^|/)(?:Dockerfile|Jenkinsfile|(?:azure-pipelines|[\w-]*compose|openapi)\.(?:ya?ml|json))$"
)
_STACK = "Stack: "


def overview(
    stack: str, files: Sequence[str], sources: Sequence[str], declared: Mapping[str, Declarations]
) -> str:
    """At most 3,000 characters, since each line has a limit of its own."""
    tests = [path for path in sources if paths.is_test(path)]
    migrations = [path for path in sources if paths.is_migration(path) and re.search(r"\d", path)]
    lines = [
        _STACK + shorten(stack, 380) if stack else "",
        f"Files: {len(files):,}",
        _line("Folders (source files)", _folders(sources, _MOST_FOLDERS), 750),
        _line("Tests", _folders(tests, 5), 220),
        _line("A test", tests[len(tests) // 2 :][:1], 120),
        _line("A migration", sorted(migrations, key=paths.by_number)[-1:], 160),
        _line("Build and API files", sorted(filter(_DELIVERY.search, files), key=len), 130),
        _line("Routes", _routes(declared), 700),
        _line("Entities", _entities(declared), 450),
    ]
    return "\n".join(filter(None, lines))


def stack_in(overview: str) -> str:
    first = overview.partition("\n")[0]
    return first.removeprefix(_STACK) if first.startswith(_STACK) else ""


def _line(label: str, entries: Sequence[str], characters: int) -> str:
    shown, room = [], characters - len(f"{label}:  and 999,999 more")
    for entry in entries:
        if len(entry) + 2 <= room:
            shown.append(entry)
            room -= len(entry) + 2
    more = f" and {len(entries) - len(shown):,} more" if len(shown) < len(entries) else ""
    return f"{label}: {', '.join(shown)}{more}" if shown else ""


def _folders(files: Sequence[str], most: int) -> list[str]:
    """Opens the fullest folder again and again, so that `src/main/java/...` costs one entry."""
    shown: dict[str, Sequence[str]] = {"": files} if files else {}
    opened: set[str] = set()
    while closed := shown.keys() - opened:
        folder = max(sorted(closed), key=lambda each: len(shown[each]))
        opened.add(folder)
        inside = defaultdict(list)
        for path in shown[folder]:
            inside[path[: path.find("/", len(folder)) + 1] or folder].append(path)
        if len(shown) + len(inside) - 1 <= most or len(shown) == 1:
            del shown[folder]
            shown |= inside
    families = defaultdict(list)
    for folder in sorted(shown, key=lambda each: (-len(shown[each]), each))[:most]:
        parent, slash, name = folder.rstrip("/").rpartition("/")
        families[parent + slash].append(f"{name or '.'}/ {len(shown[folder]):,}")
    return [
        f"{parent}{{{', '.join(names)}}}" if parent and names[1:] else parent + ", ".join(names)
        for parent, names in families.items()
    ]


def _in_turn(groups: Iterable[Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*groups)))))


def _routes(declared: Mapping[str, Declarations]) -> list[str]:
    """One of each resource before a second of any."""
    resources = defaultdict(list)
    for route in chain.from_iterable(each.routes for each in declared.values()):
        resources[re.sub(r"^(?:api/|v\d+/)*", "", route.partition("/")[2]).partition("/")[0]].append(route)
    return _in_turn(sorted(resources.values(), key=len, reverse=True))


def _entities(declared: Mapping[str, Declarations]) -> list[str]:
    """Those of the domain first, and among them the ones that most files are named after."""
    named = Counter(word for path in declared for word in _name_parts(path))
    ranked = sorted(
        (not each.is_at_home(path), -named[each.name.lower().rstrip("s")], each.name, each.key)
        for path in declared
        for each in declared[path].entities
        if "." not in each.name
    )
    names: dict[str, str] = {}
    for *_, name, key in ranked:
        names.setdefault(key, name)
    return list(names.values())


def _name_parts(path: str) -> set[str]:
    return {word.lower().rstrip("s") for word in re.findall(r"[A-Za-z][a-z]+", path)}
