"""How the folders under tests/fixtures/v1 were made. They are never made again by a later version.

In a checkout of commit 50f0ef6: PYTHONPATH=. python PATH/TO/make_v1.py
"""

# ruff: noqa: E402
import ast
import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import tests

# The program and its stand-ins come from that checkout, and tests.released from this one.
tests.__path__.append(str(Path(__file__).parents[1]))

from backlog_squad.boards.local import LocalBoard
from backlog_squad.llm.access import SETTING_NAMES
from config import Settings
from tests.released import homes, surface
from tests.released.homes import V1
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at
from tests.support.program import ROOT, Program
from tests.support.squad import Squad

LOCKERS = """\
# Parcel lockers

## Glossary

- **Locker**: a numbered compartment with its own door.
- **Pickup code**: six digits that open one locker once.

## Delivery

- RF01: The courier shall leave each parcel in a free locker within 2 hours.
- RF02: The system shall send the customer a **pickup code** valid for 3 days.
- RF03: The system shall print a paper slip for every delivery round.

## Collection

### What only a manager may do

- RF04: A manager shall open any jammed door after giving a written reason.
- RF05: The late fee shall be `days * 1.50 - discount`, and never < 0 & never > 30.
- RF06: The kiosk shall lock its keypad for 10 minutes after repeated wrong entries.
"""
ESTORNOS = """\
# Estornos da loja

## Glossário

| Termo | Significado |
|---|---|
| Estorno | Devolução do valor pago ao cliente |

## Pedidos

O cliente deve poder pedir o estorno de uma compra em até 30 dias.

O sistema deve enviar ao comprador um e-mail de confirmação em até 5 minutos.

O caixa deve imprimir um comprovante em papel a cada fechamento de turno.

## Aprovação

Somente o gerente pode cancelar uma solicitação já encaminhada ao banco.

O valor devolvido deve ser subtotal + frete - desconto, com teto de 900 reais.

A auditoria deve guardar o registro de cada decisão por 7 anos.
"""
SMALL = """\
# {title}

- RF01: The clerk shall weigh each {thing} on arrival.
- RF02: The system shall refund the {thing} within 14 days.
"""
SURFACE = """\
# Parcel kiosk

Author: Logistics team

## Rules

- RF01: The courier shall leave each parcel in a free locker within 2 hours.
- RF02: The system shall send the customer a pickup code valid for 3 days.

## Closing

Thanks to the whole team, who must have read every draft of this document.

## Out of scope

Deliveries by drone.
"""
PASSAGES = """\
# Passages

## Layout

The clerk must see **every** open `order`, with its “status” – and its _owner_.

The manager must approve
a refund that spans
several lines.

The customer must be able to:

- pay by card;
- pay by voucher.

## Signs

The total must be subtotal + discount.

The freezer must stay at -5 degrees, in a room of 2*3 metres.

## Tables

| Action | Clerk | Manager |
|---|---|---|
| Refund | X | |
| Void | | X |

## Customers

Each record must have a unique name.

## Products

Each record must have a unique name.

A descrição não pode ter mais de ２００ caracteres, nem ﬁcar vazia.
"""
COMMANDS = (
    *("", "run", "requirements", "plan", "apply", "undo", "export", "doctor", "council", "tui", "table"),
    *("mcp", "approve", "history", "history runs", "history show", "history clear"),
    *("flow", "flow show", "flow edit", "flow trust", "flow schema"),
)


@contextmanager
def fresh():
    with tempfile.TemporaryDirectory() as folder:
        yield Program(Path(folder))


def do(program, command, status=0):
    with GeminiStandIn(Squad(surface.thorough)) as model:
        ended = program(*command.split(), "--json", **model.env())
    assert ended.status == status, ended.err
    return ended.json


@contextmanager
def person(program):
    with closing(LocalBoard(program.home / "board.sqlite3")) as board:
        yield people_at(board)


def story(people, words):
    (found,) = [card for card in people.items("story") if words in card.description]
    return found.id


def edited(program, source, target, old, new):
    text = (program.folder / source).read_text(encoding="utf-8")
    assert re.search(old, text), old
    program.write(target, re.sub(old, new, text))


def lived_in(program, spec, *, changed, removed, added, deleted, spared, drafted, planned):
    """Each change to the spec is a pattern and its replacement, and `deleted` is words of a Story."""
    program.write("spec.md", spec)
    do(program, "run spec.md")
    with person(program) as people:
        people.edit(story(people, changed[0]), "description", "<p>As agreed in refinement.</p>")
        people.delete(story(people, deleted))
    for change in (changed, removed, added):
        edited(program, "spec.md", "spec.md", *change)
    changes = do(program, "run spec.md")["changes"]
    assert all(changes[kind] for kind in ("created", "updated", "conflicts", "obsolete")), changes

    edited(program, "spec.md", "spec.md", *spared)
    do(program, "run spec.md")
    with person(program) as people:
        people.close(story(people, spared[1]))
    do(program, "undo --yes")
    assert do(program, "run spec.md")["changes"]["created"] == 0

    edited(program, "spec.md", "drafted.md", *drafted)
    do(program, "run drafted.md --dry-run")
    edited(program, "spec.md", "planned.md", *planned)
    assert do(program, "plan planned.md -o plan.json")["changes"]["updated"]
    return {
        "the draft is published": ["run drafted.md", "run drafted.md"],
        "the plan is applied and undone": ["apply plan.json", "run planned.md", "undo --yes", "run spec.md"],
        "every run is undone": ["undo --yes"] * 3,
    }, {"the plan is applied": ["apply plan.json", "run planned.md"]}


def with_ids(program):
    return lived_in(
        program,
        LOCKERS,
        changed=("valid for 3 days", "valid for 5 days"),
        removed=("- RF03.*\n", ""),
        added=(r"\Z", "- RF07: The operator shall export monthly occupancy figures as a spreadsheet.\n"),
        deleted="jammed door",
        spared=("10 minutes", "15 minutes"),
        drafted=(r"1\.50", "2.00"),
        planned=("2 hours", "4 hours"),
    )


def without_ids(program):
    return lived_in(
        program,
        ESTORNOS,
        changed=("5 minutos", "9 minutos"),
        removed=("O caixa.*\n\n", ""),
        added=(r"\Z", "\nO financeiro deve exportar os totais mensais para uma planilha.\n"),
        deleted="Somente o gerente",
        spared=("7 anos", "10 anos"),
        drafted=("900 reais", "800 reais"),
        planned=("30 dias", "14 dias"),
    )


def midway(program):
    """Just after an undo that spared a closed Story, with a run cut short and a request at the table."""
    program.write("earlier.md", SMALL.format(title="Weighing", thing="crate"))
    do(program, "run earlier.md")
    edited(program, "earlier.md", "undone.md", "14 days", "21 days")
    do(program, "run undone.md")
    with person(program) as people:
        people.close(story(people, "21 days"))
    do(program, "undo --yes")
    program.write(
        "unfinished.md", "# Invoices\n\n- RF01: An accountant must sign every invoice above 500 euros.\n"
    )
    do(program, "run unfinished.md --max-requests 2", status=3)
    with GeminiStandIn(Squad()) as model, homes.agent_of(program, **model.env()) as ask:
        spec = "# Returns\n\n- RF01: A buyer may send back unopened goods by post.\n"
        homes.tool_result(ask, "register_agent")
        homes.tool_result(ask, "create_topic", title="Returns")
        homes.tool_result(ask, "plan_backlog", spec_text=spec, wait_seconds=120)
        homes.tool_result(ask, "post_message", text="@you a devolução está pronta")
        homes.tool_result(ask, "request_publish", text="Ready.")
    either = {
        "the undone spec is run again": ["run undone.md", "run undone.md"],
        "the earlier spec is run": ["run earlier.md", "run earlier.md"],
    }
    return either | {"the first run is undone too": ["undo --yes"]}, either


def dump(program, folder):
    """Blobs that are text are written as text, and the reports' folder as /data."""

    def readable(blob):
        try:
            text = bytes.fromhex(blob[1]).decode()
        except UnicodeDecodeError:
            return blob[0]
        return "CAST('" + text.replace("'", "''") + "' AS BLOB)"

    for path in program.home.glob("*.sqlite3"):
        with closing(sqlite3.connect(path)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            text = "\n".join([*connection.iterdump(), f"PRAGMA user_version = {version};\n"])
        text = re.sub(r"X'([0-9A-F]+)'", readable, text).replace(str(program.home), "/data")
        (folder / f"{path.stem}.sql").write_text(text, encoding="utf-8")


def save(name, value):
    """One line for each value that fits on one."""

    def written(value, indent):
        line = json.dumps(value, ensure_ascii=False)
        if len(line) < 150 or not isinstance(value, dict | list):
            return line
        inner = indent + " "
        if isinstance(value, list):
            return "[\n" + ",\n".join(inner + written(each, inner) for each in value) + f"\n{indent}]"
        pairs = (f"{inner}{json.dumps(key)}: {written(each, inner)}" for key, each in value.items())
        return "{\n" + ",\n".join(pairs) + f"\n{indent}}}"

    (V1 / name).write_text(written(value, "") + "\n", encoding="utf-8")


def emptied(name):
    shutil.rmtree(V1 / name, ignore_errors=True)
    (V1 / name).mkdir()
    return V1 / name


def make_home(live):
    home = live.__name__
    with fresh() as program:
        with_store, without_store = live(program)
        shutil.copytree(program.folder, emptied(home), dirs_exist_ok=True)
        dump(program, V1 / home)
    expected = {"with the store": {}, "without the store": {}}
    for (case, outcomes), sequels, databases in zip(
        expected.items(), (with_store, without_store), (homes.DATABASES, ["board"]), strict=True
    ):
        for name, commands in sequels.items():
            with fresh() as program:
                homes.restore(program, home, databases)
                outcomes[name] = [homes.outcome_of(program, command) for command in commands]
        expected[case] = outcomes
    with fresh() as program:
        homes.restore(program, home)
        expected["runs"] = [line.split()[:3] for line in program("history").out.splitlines()]
        first = expected["runs"][-1][0]
        expected["export of the first run"] = program("export", first, "--format", "json").json
        del expected["export of the first run"]["report"]
        for item in expected["export of the first run"]["items"]:
            del item["url"]
        if home == "midway":
            expected["table"] = homes.table_as_read(program)
            before = homes.cards(program)
            assert homes.approve(program, 1) == 0
            expected["approved"] = {
                key: card for key, card in homes.cards(program).items() if key not in before
            }
        else:
            expected["the same spec"] = homes.outcome_of(program, "run spec.md")
    save(f"{home}/expected.json", expected)


def make_identities():
    folder = emptied("identities")
    (folder / "passages.md").write_text(PASSAGES, encoding="utf-8")
    expected = {}
    for name, spec in {"lockers": LOCKERS, "estornos": ESTORNOS}.items():
        with fresh() as program:
            (folder / f"{name}.md").write_text(spec, encoding="utf-8")
            do(program, f"plan {folder / name}.md -o {folder / name}.plan.json")
            do(program, f"apply {folder / name}.plan.json")
            stored = homes.rows(program, "SELECT content ->> 'marker' FROM items")
            expected[name] = {"markers": [marker for (marker,) in stored], "cards": homes.cards(program)}
    with fresh() as program:
        expected["requirements"] = {
            path.name: program("requirements", path, "--json").json["requirements"]
            for path in sorted(folder.glob("*.md"))
        }
    save("identities/expected.json", expected)


def make_formats():
    """The documents are kept in the folder, and the board of all their backlogs is put beside them."""
    with fresh() as program:
        for name in ("library.docx", "bakery.html", "ferry.pdf"):
            do(program, f"run {V1 / 'formats' / name}")
        dump(program, V1 / "formats")
    (V1 / "formats" / "store.sql").unlink()


def public_names():
    """What each top-level module defines itself, and what its classes define."""

    def defined(body):
        for node in body:
            targets = getattr(node, "targets", None) or [getattr(node, "target", node)]
            name = getattr(targets[0], "id", None) or getattr(node, "name", "_")
            if not name.startswith("_") and name != "model_config":
                yield name
                if isinstance(node, ast.ClassDef):
                    yield from (f"{name}.{member}" for member in defined(node.body))

    agents = sorted(path.stem for path in (ROOT / "agents").glob("[a-z]*.py"))
    for module in ("workflow", "config", "tools", *(f"agents.{name}" for name in agents)):
        source = (ROOT / f"{module.replace('.', '/')}.py").read_text(encoding="utf-8")
        yield from (f"{module}:{name}" for name in defined(ast.parse(source).body))
    yield from (f"agents.{name}:{name.title()}.work" for name in agents)


def make_surface():
    (emptied("surface") / "spec.md").write_text(SURFACE, encoding="utf-8")
    with fresh() as program:
        save("surface/flags.json", {command: surface.flags_of(program, command) for command in COMMANDS})
        save("surface/json.json", surface.json_shapes(program))
        save("surface/mcp.json", surface.mcp_inputs(program))
    defaults = Settings().model_dump(mode="json", by_alias=True, exclude={"providers"})
    save("surface/settings.json", {"defaults": defaults, "providers": SETTING_NAMES})
    save("surface/python.json", {name: surface.parameters_of(surface.named(name)) for name in public_names()})


if __name__ == "__main__":
    assert not (ROOT / "tests" / "released").exists(), "Run this in a checkout of 50f0ef6."
    for each in (with_ids, without_ids, midway):
        make_home(each)
    make_identities()
    make_formats()
    make_surface()
