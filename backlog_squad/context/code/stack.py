"""A repository's stack in one line."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from backlog_squad.context.code import paths
from backlog_squad.context.code.manifests import Dependency

_MOST_LANGUAGES, _MOST_LIBRARIES, _MOST_TEST_TOOLS = 4, 6, 5
_SMALLEST_SHARE = 0.05
_FRAMEWORKS = (
    "React Native, Next, Nuxt, Angular, React, Vue, Svelte, NestJS, Express, Fastify, Electron, Django, "
    "Flask, FastAPI, Spring Boot, Quarkus, Ktor, Laravel, Symfony, Rails, Phoenix, Flutter, AspNetCore, "
    "gin, chi, echo, "
    "fiber, axum, actix, EntityFrameworkCore, Dapper, JPA, Hibernate, Prisma, TypeORM, Sequelize, Mongoose, "
    "SQLAlchemy, gorm, pgx, PostgreSQL, Npgsql, MySQL, SqlServer, SQLite, pq, psycopg, gRPC, "
    "Vite, tailwindcss"
)
"""These come first, under their usual names. Other libraries follow, as their manifest names them."""
_TEST_TOOLS = (
    "pytest, Vitest, Jest, Mocha, Jasmine, Playwright, Cypress, JUnit, Mockito, xUnit, NUnit, MSTest, Moq, "
    "PHPUnit, Pest, RSpec, Minitest, Capybara, testify, ginkgo, Testing Library, Testcontainers, supertest"
)
_ADD_ON = re.compile(r"eslint|babel|plugin|^@types/|^next-|-(?:next|dom)$|^(?:react|vue)-(?!native$)")
"""`next-themes` does not make a Next application."""
_BUILT_IN_TESTS = {"Go": "go test", "Rust": "cargo test", "Elixir": "ExUnit", "Dart": "dart test"}
_SHARED_MANIFEST = {"TypeScript": "JavaScript", "Vue": "JavaScript", "Svelte": "JavaScript", "Kotlin": "Java"}


def languages_of(files: Sequence[str]) -> Counter[str]:
    return Counter(filter(None, (paths.LANGUAGES.get(paths.suffix(path)) for path in files)))


def stack_line(languages: Counter[str], tested: Counter[str], dependencies: Sequence[Dependency]) -> str:
    """Such as "Go (chi, pgx), TypeScript (React, Vite); tests: go test, Vitest"."""
    declared: dict[str, list[Dependency]] = defaultdict(list)
    for dependency in dependencies:
        declared[dependency.language].append(dependency)
    parts: list[str] = []
    tools, seen = [], set()
    for language, count in languages.most_common():
        family = _SHARED_MANIFEST.get(language, language)
        minor = count < _SMALLEST_SHARE * languages.total() and not declared[family]
        if minor or family in seen or len(parts) == _MOST_LANGUAGES:
            continue
        seen.add(family)
        if family == "JavaScript" and language != family and languages["TypeScript"]:
            language = "TypeScript"
        libraries = _libraries(declared[family])
        parts.append(f"{language} ({', '.join(libraries)})" if libraries else language)
        tools += [_BUILT_IN_TESTS[language]] if language in _BUILT_IN_TESTS and tested[language] else []
        # Spring's test starters bring JUnit without naming it.
        tools += [
            "JUnit" for each in declared[family] if re.fullmatch("spring-boot-starter.*-test", each.name)
        ]
        tools += _known(_TEST_TOOLS, declared[family]) or [
            each.name for each in declared[family] if re.search(r"(?i)(?<![a-z])test", each.name)
        ]
    shown = list(dict.fromkeys(tools))[:_MOST_TEST_TOOLS]
    return ", ".join(parts) + (f"; tests: {', '.join(shown)}" if shown else "")


def _libraries(declared: Sequence[Dependency]) -> list[str]:
    known = _known(_FRAMEWORKS, declared)
    told = [*known, *_TEST_TOOLS.split(", "), "test", "types"]
    uses = Counter(each.name for each in declared if not each.for_development)
    others = [name for name, _ in uses.most_common() if not any(_is(each, name) for each in told)]
    # The first few of a long list would be an accident of the alphabet.
    crowded = known and len(known) + len(others) > _MOST_LIBRARIES
    return (known if crowded else [*known, *others])[:_MOST_LIBRARIES]


def _known(names: str, declared: Sequence[Dependency]) -> list[str]:
    packages = {each.name for each in declared if not _ADD_ON.search(each.name)}
    return [name for name in names.split(", ") if any(_is(name, package) for package in packages)]


def _is(name: str, package: str) -> bool:
    return f"-{name.lower().replace(' ', '-')}-" in f"-{re.sub(r'[^a-z0-9]', '-', package.lower())}-"
