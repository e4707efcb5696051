"""The map of a repository, and what is looked up in it."""

import json

import pytest

from backlog_squad.context.repository import Repository
from tests.support.program import ROOT

LENDING = Repository(ROOT / "tests" / "fixtures" / "lending")
PACKAGE = {"dependencies": {"vue": "3", "next-themes": "1"}, "devDependencies": {"jest": "29", "eslint": "9"}}


def test_the_overview_tells_a_newcomer_where_things_are():
    assert LENDING.stack == "Go (chi, pgx), TypeScript (React, Vite); tests: go test, Vitest"
    for fact in ("internal/{api/ 7, domain/ 4", "migrations/0002_loans.sql", "POST /api/loans/{id}/return"):
        assert fact in LENDING.overview


@pytest.mark.parametrize(
    ("files", "stack"),
    [
        (
            {"a.js": "", "package.json": "\ufeff" + json.dumps(PACKAGE)},
            "JavaScript (Vue, next-themes); tests: Jest",
        ),
        (
            {"a.py": "", "requirements.txt": "litestar==2\n-e git+https://u:p@h/x\n".encode("utf-16")},
            "Python (litestar)",
        ),
        (
            {
                "a.py": "",
                "pyproject.toml": '[project]\ndependencies = ["Django>=5"]\n'
                '[dependency-groups]\nci = ["pytest", "ruff"]',
            },
            "Python (Django); tests: pytest",
        ),
        ({"a.rs": "", "Cargo.toml": '[dependencies]\nrocket = "0.5"'}, "Rust (rocket)"),
        (
            {
                "A.cs": "",
                "A.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"><PackageReference Include="xunit" />',
            },
            "C# (AspNetCore); tests: xUnit",
        ),
        ({"A.kt": "", "build.gradle.kts": 'implementation("io.ktor:ktor-server-core:2")'}, "Kotlin (Ktor)"),
        (
            {"A.java": "", "pom.xml": "<dependency><artifactId>javalin</artifactId></dependency>"},
            "Java (javalin)",
        ),
        (
            {"a.php": "", "composer.json": '{"require": {"php": "8", "laravel/framework": "11"}}'},
            "PHP (Laravel)",
        ),
        (
            {"a.rb": "", "Gemfile": "gem 'sinatra'\ngroup :test do\n  gem 'rspec'\nend"},
            "Ruby (sinatra); tests: RSpec",
        ),
        (
            {"a.dart": "", "pubspec.yaml": "dependencies:\n  flutter:\n    sdk: flutter\n  dio: ^5\n"},
            "Dart (Flutter, dio)",
        ),
        (
            {
                "a.js": "",
                "package.json": json.dumps(
                    {"dependencies": dict.fromkeys([*"abcdef", "react", "jest-dom"], "1")}
                ),
            },
            "JavaScript (React)",
        ),
        ({"a.js": "", "package.json": "{ half an edit"}, "JavaScript"),
        ({"notes.md": ""}, ""),
    ],
)
def test_the_stack_is_what_the_manifests_declare(mapped, files, stack):
    assert mapped(files).stack == stack


def test_a_requirement_finds_its_routes_fields_and_states():
    found = {each.source: each.text for each in LENDING.about(["An active loan can be returned."], 2000)}
    assert "POST /api/loans/{id}/return" in found["internal/api/router.go"]
    assert found["internal/domain/loan.go"] == (
        "Loan(id, memberId, itemId, status, dueAt, returnedAt); LoanStatus: active | returned"
    )
    assert "internal/notify/mailer.go" not in found


@pytest.mark.parametrize(
    "story", ["Renew a loan before its due date", "Renovar o empréstimo antes do vencimento"]
)
def test_a_story_finds_its_files_each_with_its_own_test(story):
    found = [each.source for each in LENDING.files_about(story, 8)]
    assert found[found.index("internal/domain/loan.go") + 1] == "internal/domain/loan_test.go"
    assert found[found.index("internal/api/loans.go") + 1] == "internal/api/loans_test.go"
    assert not [path for path in found if "mailer" in path or "migrations" in path]


def test_the_file_that_declares_an_entity_comes_before_lookalikes(mapped):
    others = "".join(f"class Other{n}(Model):\n    size{n} = Field()\n" for n in range(50))
    files = {
        "app/models.py": others + "class Loan(Model):\n    due = Field()\n",
        "app/views.py": "def loan_reminder(): ...",
    }
    files |= dict.fromkeys(["loan_reminder.css", *(f"mail/loan_reminder_{n}.html" for n in range(9))], "")
    found = [each.source for each in mapped(files).files_about("Send a reminder of a loan")]
    assert found[0] == "app/models.py" and "app/views.py" in found and "loan_reminder.css" not in found


def test_an_entity_is_found_by_a_word_that_starts_alike_and_not_as_the_actor(mapped):
    files = {f"models/{name}.py": f"class {name}:\n    id: int\n" for name in ("Owner", "Visit")}
    found = mapped(files | {"db/data.sql": "", "cancel_visita.py": ""})
    first, *others = (
        each.source for each in found.files_about("O dono pode cancelar a visita antes da data")
    )
    assert first == "models/Visit.py" and "db/data.sql" not in others


def test_generated_code_is_not_offered_for_editing(mapped):
    code = "type Loan struct {\n\tID int\n}\n"
    found = mapped({"gen/loan.go": "// Code generated by sqlc. DO NOT EDIT.\n" + code, "store/loan.go": code})
    assert [each.source for each in found.files_about("loan")] == ["store/loan.go"]
    assert "gen/" not in found.overview


def test_a_migration_speaks_only_of_what_the_code_does_not_declare(mapped):
    found = mapped(
        {
            "migrations/9_loans.sql": "CREATE TABLE loans (dropped_since int);",
            "migrations/10_fees.sql": "CREATE TABLE fees (amount int);",
            "loan.py": "class Loan:\n    due: date\n",
        }
    )
    assert [each.text for each in found.about(["loan", "fee"], 1000)] == ["Loan(due)", "fees(amount)"]
    assert "A migration: migrations/10_fees.sql" in found.overview


def test_a_story_about_something_new_finds_no_file():
    assert LENDING.files_about("The system shall print the weather forecast", 8) == []


@pytest.mark.parametrize(
    ("invented", "real"),
    [
        ("internal/handlers/loans.go", "internal/api/loans.go"),
        ("web/src/pages/ItemPage.jsx", "web/src/pages/ItemsPage.tsx"),
    ],
)
def test_an_invented_path_is_not_there_and_has_real_neighbours(invented, real):
    assert not LENDING.has(invented) and LENDING.has(real)
    assert real in LENDING.nearest(invented)[:2]


def test_what_a_request_is_told_does_not_grow_with_the_repository(mapped):
    def code(n):
        return "".join(
            f'type Loan{n}x{m} struct {{\n\tID int\n}}\nr.Get("/l{n}/{m}", f)\n' for m in range(20)
        )

    names = ["reserve", "loan", "fee"] * 33
    found = mapped({f"service{n}/{'deep/' * 9}{name}.go": code(n) for n, name in enumerate(names)})
    assert 1000 < len(found.overview) <= 3000
    assert 0 < sum(len(each.source + each.text) for each in LENDING.about(["loan", "item"], 300)) <= 300
    sizes = [len(each.text) for each in found.files_about("reserve", 8)]
    assert len(sizes) == 8 and max(sizes) <= 200


def test_a_story_is_given_the_screens_of_the_entities_that_it_names():
    found = [each.source for each in LENDING.files_about("A member reserves an item that is on loan", 8)]
    assert {"web/src/pages/ItemsPage.tsx", "web/src/pages/MyLoansPage.tsx"} <= set(found)
