"""The routes that a file serves, each with the prefixes that the same file gives it."""

import re
from bisect import bisect
from collections.abc import Iterator

from backlog_squad.context.code import paths
from backlog_squad.context.code.source import Source

_VERB = "get|post|put|patch|delete"
_PATH = r"""r?["'`](?P<path>(?:[A-Z]{3,6} )?[\w/{}<>:.*\[\]()?^$+~\\|-]{0,120})["'`]"""
_NAMED = r"\[?\{?\s*(?:(?:value|path|template)\s*[=:]\s*[\[{]?)?"
_CALL = re.compile(
    rf"[.:>](?:Map)?(?P<verb>(?i:{_VERB}|route|handle|handlefunc|(?:api)?resource))\(\s*{_PATH}(?=\s*(?P<next>.))"
)
_GROUP = re.compile(rf"[.:>](?:Route|Group|MapGroup|PathPrefix|prefix|group|scope|nest)\(\s*{_PATH}")
_MOUNT = re.compile(
    rf"\.(?:(?:use|Mount)\(\s*|(?:include_router|register_blueprint)\([^)]{{0,120}}?prefix=){_PATH}"
)
_CHAINED_GROUP = re.compile(r"\)\s*->group\(")
_HOLDER = re.compile(r"(\w+)\s*:?=\s*(\w*)$")
_RECEIVER = re.compile(r"(@?)(\w+)(?:\.\w+\(.*\))?[:-]?$")
_ROUTER = re.compile(rf"(?:APIRouter|Blueprint|Router)\([^)]{{0,200}}?prefix\s*[=:]\s*{_PATH}")
_ANNOTATION = re.compile(
    rf"[@\[](?:Http)?(?P<verb>(?i:{_VERB})|Request|Route|RoutePrefix|Controller|Path)(?:Mapping)?\b"
    rf"(?=[(\]\n])(?:\(\s*{_NAMED}{_PATH})?"
)
_CLASS = re.compile(r"\b(?:class|interface)\s+(\w+)")
_METHOD = re.compile(r"\bpublic\b[^(\n]{0,200}?(\w+)\(")
_VERBS_AFTER = re.compile(r"""[^\n]{0,120}?(?:methods\s*=|\.Methods)\s*[(\[]([^)\]]{0,80})""")
_DJANGO = re.compile(rf"(?:path|url|\.register)\(\s*{_PATH}")
_DJANGO_LIST = re.compile(r"(?m)^(\w+) *+\+?= *+\[")
_DJANGO_INCLUDE = re.compile(r",\s*+include\(\s*+(\w*+)")
_TRANSCODED = re.compile(rf"\b(?P<verb>{_VERB}) *+: *+\"(?P<path>/[\w/{{}}:.*=-]{{0,120}})\"")
_PAGE = re.compile(rf"(?:<Route\s[^>]{{0,200}}?path=\{{?|path:\s*){_PATH}")
_RAILS = re.compile(rf"""(?m)^( *)({_VERB}|resources?|namespace|scope|end)\b(?: +[:"']([\w/:-]+))?(.*)""")
_BY_FILE = re.compile(r"(?:^|/)(?:app|routes)/((?:[^/]+/)*)\+?(route|server|page)\.(?:[jt]sx?|svelte)$")
_EXPORTED_VERB = re.compile(rf"export (?:async )?(?:function|const) ({_VERB.upper()})\b")
_SERVER = re.compile(r"(?i)app|server|fastify|route|.*(?:router|routes|rotas)")


def routes_in(source: Source) -> list[str]:
    """Such as "POST /loans/{id}/return". A screen's address starts with "page"."""
    found = [*_by_convention(source), *_annotated(source), *_registered(source), *_mounted(source)]
    return list(dict.fromkeys(found))


def _route(verb: str, *parts: str) -> str:
    path = "/".join(filter(None, (part.strip("/^$") for part in parts)))
    return f"{verb} /{path}".strip()


def _mounted(source: Source) -> Iterator[str]:
    """A prefix for the routes of another file, which are listed there without it."""
    return (_route("prefix", found["path"]) for found in source.in_code(_MOUNT) if found["path"][:1] == "/")


def _by_convention(source: Source) -> Iterator[str]:
    if place := _BY_FILE.search(source.path):
        parts = [part for part in place[1].split("/") if not part.startswith("(")]
        verbs = ["page"] if place[2] == "page" else _EXPORTED_VERB.findall(source.bare)
        yield from (_route(verb, *parts) for verb in verbs)
    elif source.suffix == "py" and "urlpatterns" in source.bare:
        yield from _django(source)
    elif source.suffix == "proto":
        for found in source.in_code(_TRANSCODED):
            yield _route(found["verb"].upper(), re.sub(r"\{[\w.]+=([^}]*)\}", r"\1", found["path"]))
    elif source.suffix in ("rb", "ex") and re.search(r"route[sr]", source.path):
        yield from _nested_by_indent(source)
    elif re.search(r"<Route\b|create\w*Router\(|: Routes\b", source.bare):
        yield from (_route("page", found["path"]) for found in source.in_code(_PAGE))


def _django(source: Source) -> Iterator[str]:
    """A list that the same file includes has the prefix of the last place that includes it."""
    lists = list(_DJANGO_LIST.finditer(source.bare))
    starts, names = [each.start() for each in lists], ["", *(each[1] for each in lists)]
    prefixes: dict[str, str] = {}
    routes = []
    # A list is written above the place that includes it.
    for found in reversed(list(source.in_code(_DJANGO))):
        path = _route("", prefixes.get(names[bisect(starts, found.start())], ""), found["path"])
        included = _DJANGO_INCLUDE.match(source.bare, found.end())
        if not included:
            routes.append(path)
        elif included[1] and included[1] in names:
            prefixes.setdefault(included[1], path)
        elif path != "/":
            routes.append(f"prefix {path}")
    return reversed(routes)


def _nested_by_indent(source: Source) -> Iterator[str]:
    """Rails and Phoenix."""
    around: list[tuple[int, str]] = []
    for indent, word, path, rest in _RAILS.findall(source.text):
        around = [(depth, prefix) for depth, prefix in around if depth < len(indent)]
        if path and word not in ("namespace", "scope"):
            yield _route(
                word if "resource" in word else word.upper(), *(prefix for _, prefix in around), path
            )
        if rest.rstrip().endswith(" do"):
            around.append((len(indent), f"{path}/:id" if word == "resources" else path))


def _annotated(source: Source) -> Iterator[str]:
    """Spring, ASP.NET, NestJS and Symfony: an annotation on the class prefixes those on its methods."""
    if source.suffix not in ("java", "kt", "cs", "ts", "php", "rs"):
        return
    marks = list(source.in_code(_ANNOTATION))
    classes = list(_CLASS.finditer(source.bare)) if marks else []
    prefix = controller = ""
    for mark, (verb, path) in _paired(source, marks):
        is_verb = verb.lower() in _VERB.split("|")
        while classes and classes[0].start() < mark.start():
            controller = classes.pop(0)[1].removesuffix("Controller")
        if not is_verb and classes and "{" not in source.bare[mark.end() : classes[0].start()]:
            prefix = path
        elif is_verb or path:
            method = _METHOD.search(source.bare, mark.end(), mark.end() + 600)
            absolute = source.suffix == "cs" and path.startswith(("/", "~/"))
            route = _route(verb if is_verb else "", "" if absolute else prefix, path.lstrip("~"))
            if source.suffix == "cs" and not (prefix or path):
                route = _route(verb, "[controller]/[action]")
            yield route.replace("[controller]", controller).replace("[action]", method[1] if method else "")


def _paired(source: Source, marks: list[re.Match[str]]) -> list[tuple[re.Match[str], tuple[str, str]]]:
    """`[HttpPost]` next to `[Route("renew")]` is one route, whichever comes first."""
    paired: list[tuple[re.Match[str], tuple[str, str]]] = []
    for mark in marks:
        verb, path = mark["verb"].upper(), mark["path"] or ""
        if paired and "{" not in source.bare[paired[-1][0].end() : mark.start()]:
            other_verb, other_path = paired[-1][1]
            if {verb, other_verb} & {"ROUTE", "PATH"} and not (path and other_path):
                paired.pop()
                verb, path = other_verb if verb in ("ROUTE", "PATH") else verb, path or other_path
        paired.append((mark, (verb, path)))
    return paired


def _registered(source: Source) -> Iterator[str]:
    """A call on a router, as in Go, Express, Flask, FastAPI, Laravel, axum and minimal APIs."""
    calls = list(source.in_code(_CALL))
    if not calls:
        return
    held, blocks = _groups(source)
    for call in calls:
        verb, path = call["verb"].upper(), call["path"]
        receiver = _RECEIVER.search(_line_before(source, call.start()))
        name = receiver[2] if receiver else ""
        if call["verb"] == "Route" or not _is_served(source, call, name, bool(receiver and receiver[1])):
            continue
        if " " in path:
            verb, path = path.split(" ")
        elif verb.lower() not in _VERB.split("|"):
            after = _VERBS_AFTER.match(source.text, call.end())
            verbs = "|".join(re.findall(_VERB.upper(), after[1].upper())) if after else ""
            verb = "resource" if "RESOURCE" in verb else verbs
        around = [prefix for start, end, prefix in blocks if start < call.start() < end]
        yield _route(verb, *around, held.get(name, ""), path)


def _is_served(source: Source, call: re.Match[str], receiver: str, decorates: bool) -> bool:
    """A client's `api.post("/loans", body)` and a dictionary's `get("key", 0)` look much the same."""
    if decorates or source.suffix == "py":
        return decorates and call["path"][:1] in ("/", "")
    if call["next"] != ",":
        return False
    if source.suffix in ("go", "rs"):
        return "/" in call["path"][:8] or call["verb"].isupper()
    if source.suffix == "cs":
        return call[0].startswith(".Map")
    if paths.LANGUAGES.get(source.suffix) == "PHP" and receiver == "Route":
        return True
    is_router = _SERVER.fullmatch(receiver) or f"{receiver} = express" in source.bare
    return bool(is_router) and call["path"].startswith("/")


def _groups(source: Source) -> tuple[dict[str, str], list[tuple[int, int, str]]]:
    """The prefixes that a variable holds, and those that apply between two positions."""
    held: dict[str, str] = {}
    blocks = []
    for group in (*source.in_code(_ROUTER), *source.in_code(_GROUP)):
        opening = source.bare.index("(", group.start())
        if chained := _CHAINED_GROUP.search(source.bare, group.end(), group.end() + 120):
            opening = chained.end() - 1
        blocks.append((opening, source.end_of(opening), group["path"]))
        if holder := _HOLDER.search(_line_before(source, group.start())):
            held[holder[1]] = _route("", held.get(holder[2], ""), group["path"])
    return held, blocks


def _line_before(source: Source, position: int) -> str:
    return source.bare[max(position - 80, 0) : position].rpartition("\n")[2]
