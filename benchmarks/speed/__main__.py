"""Time, requests and tokens against a scripted model. Exits with 1 if a target is missed. Linux only."""

import argparse
import sys

from benchmarks.speed import paced, timed
from benchmarks.speed.sheet import Sheet

SECTIONS = {
    section.__name__: section
    for section in (
        *(timed.overhead, timed.scale, timed.interrupt, timed.realtime),
        *(paced.targets, paced.baselines, paced.shapes, paced.grouping),
        *(paced.tokens, paced.faults, paced.estimate),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}. By default, all"
    )
    names = parser.parse_args().sections or list(SECTIONS)
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"no section is called {', '.join(unknown)}")
    sheet = Sheet()
    for name in names:
        print(f"\n## {name}")
        SECTIONS[name](sheet)
    print("", *(f"Missed. {miss}" for miss in sheet.missed), sep="\n")
    if sheet.missed:
        sys.exit(1)
    print("Every target of these sections was met.")


if __name__ == "__main__":
    main()
