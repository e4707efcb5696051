"""What a file's path says about it. Paths are POSIX, and relative to the repository's folder."""

import re

_SUFFIXES = {
    "C": "c h", "C#": "cs cshtml razor", "C++": "cc cpp cxx hpp", "Clojure": "clj cljs", "COBOL": "cbl cob",
    "Dart": "dart", "Delphi": "pas", "Elixir": "ex exs heex", "F#": "fs", "Go": "go", "Groovy": "groovy",
    "Haskell": "hs", "Java": "java jsp", "JavaScript": "js jsx mjs cjs", "Kotlin": "kt", "Lua": "lua",
    "Objective-C": "m mm", "Perl": "pl pm", "PHP": "php", "Python": "py", "R": "r", "Ruby": "rb erb",
    "Rust": "rs", "Scala": "scala", "Svelte": "svelte", "Swift": "swift", "TypeScript": "ts tsx mts",
    "Visual Basic": "vb", "Vue": "vue",
}  # fmt: skip
LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
SCHEMAS = {"sql", "prisma", "graphql", "proto"}
STYLES = {"css", "scss", "less"}
_PAGES = {*STYLES, "html", "twig", "hbs", "ejs", "haml", "slim", "xaml", "aspx", "feature"}

_TEST_FOLDER = re.compile(r"(?i)(?:^|[/.])(?:tests?|testes|spec|__tests__|e2e|cypress|\w+[_-]tests?)/")
_TEST_MARK = re.compile(r"^test_|[._-](?:tests?|spec|cy|e2e-spec)$|(?<=[a-z0-9])Tests?$|^tests?$")
_MIGRATION = re.compile(r"(?i)(?:^|/)(?:migrations?|db/migrate|db/changelog|alembic|flyway|liquibase)/")
_DOMAIN = re.compile(r"(?i)(?<!view)model|entit|entidade|domain|dominio|schema")
_GENERATED = re.compile(r"(?i)[.-](?:min|bundle|pb|g|gen|generated|designer|freezed)\.\w+$|_pb2\.py$")


def name(path: str) -> str:
    return path.rpartition("/")[2]


def folder(path: str) -> str:
    return path.rpartition("/")[0]


def suffix(path: str) -> str:
    _, dot, ending = name(path).rpartition(".")
    return ending.lower() if dot else ""


def is_source(path: str) -> bool:
    """Something that a developer edits to change the product: not a setting, a picture or a tool's output."""
    kind = suffix(path)
    return (kind in LANGUAGES or kind in SCHEMAS or kind in _PAGES) and not _GENERATED.search(name(path))


def is_test(path: str) -> bool:
    return bool(_TEST_FOLDER.search(path) or _TEST_MARK.search(name(path).rpartition(".")[0]))


def is_migration(path: str) -> bool:
    return bool(_MIGRATION.search(path))


def is_screen(path: str) -> bool:
    return suffix(path) in ("tsx", "jsx", "vue", "svelte", "razor", "cshtml")


def is_domain(path: str) -> bool:
    return bool(_DOMAIN.search(path))


def by_number(path: str) -> str:
    """A key that sorts `0.9/` before `0.10/`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)


def subject(path: str) -> tuple[str, str]:
    """The same for a file and its test: `loans.go` and `loans_test.go`, `Loan.cs` and `LoanTests.cs`."""
    language = LANGUAGES.get(suffix(path), "")
    for_the_web = language in ("TypeScript", "Vue", "Svelte")
    return _TEST_MARK.sub(
        "", name(path).rpartition(".")[0]
    ).lower(), "JavaScript" if for_the_web else language
