"""What the configured model catches when it holds Stories against their requirements.

python -m benchmarks.judging [FOLDER]

The sets are those of `benchmarks.checks`. The faults that code misses are planted together, at most one
in each requirement, and Jaiminho judges every Story once. Only objections whose quotations hold count.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from agents.jaiminho import Jaiminho
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import Item, ItemType, Stage
from backlog_squad.core.events import ignore
from backlog_squad.drafting.crew import Crew
from backlog_squad.drafting.job import Job
from backlog_squad.formats.flow import BacklogFlow
from backlog_squad.intake.reader import read_spec
from backlog_squad.wiring import Context
from benchmarks.checks import SETS, score
from tools import create_tool
from workflow import wire

FAITHFUL = "none (faithful)"


def judge(path: Path, context: Context) -> tuple[Counter[str], Counter[str]]:
    """By kind of fault, how many requirements there are, and how many drew an objection."""
    spec, flow = read_spec(path), BacklogFlow()
    faults = {fault["requirement"]: fault for fault in score(path).missed}
    items = [Item(key="F", type=ItemType.FEATURE, title=spec.title)]
    for n, fields in enumerate(json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))["stories"]):
        for fault in faults.values():
            fields["criteria"] = fields["criteria"].replace(fault["find"], fault["replace"])
        items.append(Item(key=f"S{n}", type=ItemType.STORY, parent_key="F", needs_judging=True, **fields))
    backlog = Backlog(name=spec.title, language=spec.language, requirements=spec.requirements)
    draft = Draft(backlog.but(items=tuple(items), task_mode="none"))
    crew = Crew(context, flow.roles, keyless=None)
    job = Job(spec, draft, crew, flow.rules, None, ignore, context.clock)
    Jaiminho(job, crew.llm("jaiminho", Stage.TASKS), create_tool).work(())
    objected = {each.requirement_id for story in draft.backlog().items for each in story.objections}
    kinds = {r.id: faults[r.id]["kind"] if r.id in faults else FAITHFUL for r in spec.requirements}
    return Counter(kinds.values()), Counter(kinds[id_] for id_ in objected)


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else SETS
    context, cases, objected = Context(wire(), ignore), Counter[str](), Counter[str]()
    for path in sorted(folder.glob("*.md")):
        if path.with_suffix(".json").exists():
            found = judge(path, context)
            cases, objected = cases + found[0], objected + found[1]
    print("| Fault | Requirements | With an objection |\n| --- | --- | --- |")
    for kind, count in sorted(cases.items()):
        print(f"| {kind} | {count} | {objected[kind]} |")


if __name__ == "__main__":
    main()
