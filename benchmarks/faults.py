"""Whether a backlog ends whole, and only once, when Azure DevOps, the process or people get in the way.

python -m benchmarks.faults [--runs 100] [--rate 0.2] [--requirements 12] [--lives 100] [--first-seed 0]

A run is a first publication, a sync and an undo against the stand-in, which spoils that share of requests.
After each, the board must say what it says when nothing goes wrong. A life is a random sequence of spec
edits, people's edits, crashes, runs and undos, on the two boards in turn. After each run the board is
compared with a model of what should be there. The exit status is 1 if any fails.
"""

import argparse
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from tests.support.sequences import live
from tests.support.trials import fault_trial


def runs(seeds: range, rate: float, requirements: int) -> bool:
    trials = {}
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            trials[seed] = fault_trial(Path(folder), seed, rate=rate, requirements=requirements)
    every = trials.values()
    faults = Counter(fault for trial in every for fault in trial.faults)
    failed = [seed for seed, t in trials.items() if not t.whole or t.duplicates or t.repeated_requests]
    print(f"Faults injected          {faults.total()}")
    for fault, count in faults.most_common():
        print(f"  {fault:<23}{count}")
    print(f"Runs that ended whole    {sum(trial.whole for trial in every)} of {len(trials)}")
    print(f"Duplicates left          {sum(trial.duplicates for trial in every)}")
    print(f"Model requests repeated  {sum(trial.repeated_requests for trial in every)}")
    print(f"Commands given again     {sum(t.reruns for t in every)} of {sum(t.commands for t in every)}")
    if failed:
        print(f"Failed seeds             {failed}")
    return not failed


def lives(seeds: range) -> bool:
    held = 0
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            try:
                live(Path(folder), seed)
                held += 1
            except Exception:
                print(f"Seed {seed}: {traceback.format_exc()}", file=sys.stderr)
    print(f"Lives that held          {held} of {len(seeds)}")
    return held == len(seeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--rate", type=float, default=0.2)
    parser.add_argument("--requirements", type=int, default=12)
    parser.add_argument("--lives", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    first = given.first_seed
    whole = not given.runs or runs(range(first, first + given.runs), given.rate, given.requirements)
    held = not given.lives or lives(range(first, first + given.lives))
    sys.exit(0 if whole and held else 1)


if __name__ == "__main__":
    main()
