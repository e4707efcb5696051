"""Runs to report on: a small library backlog with one of everything, and a large one."""

from backlog_squad.backlog.backlog import DEFAULT_THEMES, Backlog
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.checks.findings import findings_of
from backlog_squad.core.spec import Requirement, SetAside
from backlog_squad.formats.result import Change, Placed, RunResult, Usage

REQUIREMENTS = {
    "LOAN-1": "A member borrows up to 5 books at a time, each for 21 days.",
    "LOAN-2": "A member renews a loan at most twice, unless another member has reserved the book.",
    "HOLD-1": "A member reserves a book that is on loan and joins a queue.",
    "HOLD-2": "When a reserved book is returned, the first member in the queue is emailed within 10 minutes.",
    "FINE-1": "A librarian exports overdue loans as CSV or PDF.",
}
NOTE = """# Overview

One service owns loans and reservations. Returns are published as events, so a slow mail server
never holds up the desk.

## What the spec leaves out

- **Resilience:** what happens when an email cannot be delivered.
- **Security:** how members sign in.
"""
HOSTILE = (
    '"></title></pre><script>document.title="ran"</script><img src=x onerror="document.title=1"> '
    "![a](http://127.0.0.1:9/a.png) [b](javascript:alert(1)) {{ 7*7 }} ``` | \x1b[31m \u202e " + "W" * 120
)
STORIES = (
    {
        "key": "S-borrow",
        "parent_key": "F-loans",
        "title": "Borrow a book",
        "requirement_ids": ("LOAN-1",),
        "description": "As a library member, I want to borrow a book, so that I can read it at home.",
        "criteria": """Scenario: [LOAN-1] A loan lasts three weeks
  Given a member with no loans
  When she borrows "Dom Casmurro"
  Then the response is 201 and the book is due in 21 days

@failure
Scenario: [LOAN-1] One book too many
  Given a member with five books on loan
  When she borrows another
  Then the response is 409""",
        "contract": 'POST /loans\nRequest: {"bookId": "b1"}\n201: {"id": "l1", "dueOn": "2027-01-15"}\n'
        '409: {"code": "LOAN_LIMIT"}',
        "questions": ("LOAN-1: Does a loan that ends on a holiday run to the next open day?",),
    },
    {
        "key": "S-renew",
        "parent_key": "F-loans",
        "title": "Renew a loan",
        "requirement_ids": ("LOAN-2",),
        "depends_on": ("LOAN-1", "HOLD-1"),
        "description": "As a library member, I want to renew a loan, so that I can finish a long book.",
        "criteria": """@failure
Scenario: [LOAN-2] A third renewal
  Given a loan that was renewed 2 times
  When the member renews it
  Then the response is 409""",
        "contract": 'POST /loans/{id}/renewals\n201: {"dueOn": "2027-02-05"}\n409: {"code": "NOT_RENEWABLE"}',
        "assumptions": ("LOAN-2: A renewal lasts as long as the first loan.",),
    },
    {
        "key": "S-reserve",
        "parent_key": "F-holds",
        "title": "Reserve a book that is out",
        "requirement_ids": ("HOLD-1",),
        "depends_on": ("LOAN-1",),
        "description": "As a library member, I want to reserve a book, so that I get it next.",
        "criteria": """@failure
Scenario: [HOLD-1] The book is on the shelf
  Given a book that is not on loan
  When a member reserves it
  Then she is asked to borrow it instead""",
    },
    {
        "key": "S-notify",
        "parent_key": "F-holds",
        "title": "Hear that a reserved book is back",
        "requirement_ids": ("HOLD-2",),
        "depends_on": ("HOLD-1",),
        "description": "As a waiting member, I want an email within 10 minutes, so that I can fetch it.",
        "criteria": """@failure
Scenario: [HOLD-2] Nobody is waiting
  Given an empty queue
  When the book is returned
  Then no email is sent""",
        "contract": '{"specversion": "1.0", "id": "1", "source": "/loans", "type": "book.returned", '
        '"data": {"bookId": "b1"}}',
    },
)


def story(**fields):
    return Item(**{"type": ItemType.STORY, "estimate": 3, "priority": 2} | fields)


def feature(key, title, ids, description=""):
    return Item(key=key, type=ItemType.FEATURE, title=title, requirement_ids=ids, description=description)


def tasks(parent):
    return [
        Item(
            key=f"T{n}{parent.key[1:]}",
            type=ItemType.TASK,
            parent_key=parent.key,
            title=f"{theme.capitalize()}: {parent.title.lower()}",
            description=f"Do the {theme}.",
            requirement_ids=parent.requirement_ids,
            theme=theme,
        )
        for n, theme in enumerate(DEFAULT_THEMES)
    ]


def library():
    stories = [story(**fields) for fields in STORIES]
    features = [
        feature("F-loans", "Lending", ("LOAN-1", "LOAN-2"), "Members take books home and bring them back."),
        feature("F-holds", "Reservations", ("HOLD-1", "HOLD-2", "FINE-1"), "Members queue for a book."),
    ]
    requirements = [Requirement(id=id_, text=text, section="Rules") for id_, text in REQUIREMENTS.items()]
    return Backlog(
        name="Town library loans",
        language="en",
        note=NOTE,
        items=(*features, *stories, *(task for parent in stories for task in tasks(parent))),
        requirements=(*requirements, Requirement(id="P-1a2b", text="We opened in 1921.", labelled=False)),
        dismissed={"P-1a2b": "History, with nothing to build"},
        set_aside=(SetAside(text="Member: a person with a card.", reason="glossary"),),
    ).in_spec_order()


def large(features=30):
    """21 items for each Feature."""
    items, requirements = [], []
    for f in range(features):
        names = {id_: f"{id_}.{f}" for id_ in list(REQUIREMENTS)[:4]}
        requirements += [Requirement(id=name, text=REQUIREMENTS[id_]) for id_, name in names.items()]
        items.append(feature(f"F-{f}", f"Branch {f}", tuple(names.values())))
        for fields in STORIES:
            (id_,) = fields["requirement_ids"]
            copy = story(**fields).but(
                key=f"{fields['key']}{f}",
                parent_key=f"F-{f}",
                title=f"{fields['title']} at branch {f}",
                requirement_ids=(names[id_],),
                criteria=fields["criteria"].replace(id_, names[id_]),
                depends_on=tuple(names[name] for name in fields.get("depends_on", ())) or ("LOAN-1.0",),
            )
            items += [copy, *tasks(copy)]
    return library().but(items=tuple(items), requirements=tuple(requirements), dismissed={})


def hostile():
    """The library, with markup in everything that a person or a model writes."""
    backlog = library()
    items = [
        item.but(
            title=HOSTILE,
            description=f"{HOSTILE}\n- {HOSTILE}\n@tag\nScenario: x",
            criteria=item.criteria.replace("] ", f"] {HOSTILE}"),
            contract=f"{item.contract}\nNote: {HOSTILE}" if item.contract else "",
            questions=(f"LOAN-1: {HOSTILE}",),
        )
        for item in backlog.items
    ]
    requirements = [each.but(text=HOSTILE, section=HOSTILE) for each in backlog.requirements]
    return backlog.but(
        name=HOSTILE,
        note=HOSTILE,
        items=tuple(items),
        requirements=(*requirements, Requirement(id=HOSTILE, text=HOSTILE)),
        dismissed={"P-1a2b": HOSTILE},
        set_aside=(SetAside(text=HOSTILE, reason=HOSTILE),),
    )


def edited(backlog, key, **fields):
    return backlog.but(items=tuple(item.but(**fields) if item.key == key else item for item in backlog.items))


def run_of(backlog, **fields):
    """A first run, which created every item."""
    missing = backlog.coverage().missing
    result = RunResult(
        run="7",
        command="run",
        status="incomplete" if missing else "complete",
        exit_status=3 if missing else 0,
        problems=tuple(f"No Story covers {id_}." for id_ in missing),
        board="https://boards.example/town/library",
        backlog=backlog,
        placed={
            item.key: Placed(
                id=n, url=f"https://boards.example/{n}", title=item.title, parent_key=item.parent_key
            )
            for n, item in enumerate(backlog.items, 101)
        },
        changes=tuple(Change(key=item.key, action="create", title=item.title) for item in backlog.items),
        findings=tuple(findings_of(backlog)),
        usage=Usage(requests=4, input_tokens=12000, output_tokens=5400),
    )
    return result.but(**fields)
