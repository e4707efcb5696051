"""How often the wording warnings fire on a folder of .txt files that hold one user story a line.

python -m benchmarks.stories FOLDER [--show CODE]
"""

import argparse
from collections import Counter
from pathlib import Path

from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.checks.wording import check_wording

CODES = ("near_duplicate", "compound_story", "generic_persona")


def read_stories(path: Path) -> list[Item]:
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return [
        Item(key=f"L{number}", type=ItemType.STORY, title="", description=line)
        for number, line in enumerate(lines, 1)
        if line.strip()
    ]


def row(name: str, counts: Counter[str]) -> str:
    rates = (f"{counts[code]} ({counts[code] / max(1, counts['stories']):.1%})" for code in CODES)
    return f"| {name} | {counts['stories']} | {' | '.join(rates)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--show", choices=CODES, help="also print the stories that get this warning")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.txt"))
    if not paths:
        parser.error(f"{arguments.folder} holds no .txt file")

    print(f"| File | Stories | {' | '.join(CODES)} |\n|{' --- |' * (len(CODES) + 2)}")
    total: Counter[str] = Counter()
    shown = []
    for path in paths:
        stories = {story.key: story for story in read_stories(path)}
        findings = list(check_wording(list(stories.values()), arguments.language))
        counts = Counter(finding.code for finding in findings) + Counter(stories=len(stories))
        total += counts
        print(row(path.stem, counts))
        shown += [
            "\n".join(f"{path.stem} {key}: {stories[key].description}" for key in finding.keys)
            for finding in findings
            if finding.code == arguments.show
        ]
    print(row("All", total), *shown, sep="\n\n")


if __name__ == "__main__":
    main()
