"""How often the checks in code raise a false alarm, and which planted faults they catch.

python -m benchmarks.checks [FOLDER] [--show]

Each NAME.md in the folder is a spec. NAME.json holds `stories` that are faithful to it, and `faults`, each
a replacement in their criteria that spoils one requirement. Any finding on the faithful Stories is a false
alarm. A fault is caught if it brings a new finding on its requirement.
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.checks.findings import findings_of
from backlog_squad.checks.scenarios import read_criteria
from backlog_squad.intake.reader import read_spec

SETS = Path(__file__).parents[1] / "tests" / "fixtures" / "judged"


@dataclass(frozen=True)
class Score:
    requirements: int
    false_alarms: dict[str, list[Finding]]
    """By requirement. A finding that names none counts against all those of its Story."""
    untagged: int
    """Stories with no @failure tag. That warning is true of them, and is about no requirement."""
    planted: Counter[str]
    caught: Counter[str]
    """Both by the kind of fault."""
    missed: list[dict[str, str]]


def score(spec_path: Path) -> Score:
    spec = read_spec(spec_path)
    labelled = json.loads(spec_path.with_suffix(".json").read_text(encoding="utf-8"))
    stories = [
        Item(key=f"S{n}", type=ItemType.STORY, estimate=3, priority=2, **fields)
        for n, fields in enumerate(labelled["stories"])
    ]

    def by_requirement(items: list[Item]) -> dict[str, list[Finding]]:
        backlog = Backlog(
            name=spec.title, language=spec.language, requirements=spec.requirements, items=tuple(items)
        )
        found: dict[str, list[Finding]] = {}
        for finding in (each for each in findings_of(backlog) if each.code != "no_failure_scenario"):
            for id_ in finding.requirement_ids or backlog.by_key()[finding.keys[0]].requirement_ids:
                found.setdefault(id_, []).append(finding)
        return found

    false_alarms = by_requirement(stories)
    missed = []
    for fault in labelled["faults"]:
        spoiled = [s.but(criteria=s.criteria.replace(fault["find"], fault["replace"])) for s in stories]
        before, after = (
            each.get(fault["requirement"], []) for each in (false_alarms, by_requirement(spoiled))
        )
        if not any(found.requirement_ids and found not in before for found in after):
            missed.append(fault)
    planted = Counter(fault["kind"] for fault in labelled["faults"])
    caught = planted - Counter(fault["kind"] for fault in missed)
    untagged = sum(
        not any(scenario.failure for scenario in read_criteria(story.criteria, spec.language).scenarios)
        for story in stories
    )
    return Score(len(spec.requirements), false_alarms, untagged, planted, caught, missed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=SETS)
    parser.add_argument("--show", action="store_true", help="also print each false alarm and missed fault")
    given = parser.parse_args()
    specs = [path for path in sorted(given.folder.glob("*.md")) if path.with_suffix(".json").exists()]
    scores = {path.stem: score(path) for path in specs}
    if not scores:
        parser.error(f"{given.folder} holds no NAME.md with its NAME.json")
    print("| Set | Faithful requirements | With a finding | Untagged Stories |\n| --- | --- | --- | --- |")
    for name, each in scores.items():
        print(f"| {name} | {each.requirements} | {len(each.false_alarms)} | {each.untagged} |")
    print("\n| Fault | Planted | Caught |\n| --- | --- | --- |")
    for kind, count in sorted(sum((each.planted for each in scores.values()), Counter()).items()):
        print(f"| {kind} | {count} | {sum(each.caught[kind] for each in scores.values())} |")
    for each in scores.values() if given.show else ():
        for id_, findings in each.false_alarms.items():
            print(*(f"{id_} {found.kind}: {found.message}" for found in findings), sep="\n")
        for fault in each.missed:
            print("{requirement} missed, {kind}: {find!r} became {replace!r}".format(**fault))


if __name__ == "__main__":
    main()
