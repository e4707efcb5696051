"""How long a large PDF takes to read, and in how much memory.

python -m benchmarks.pdf

Draws specs of 30, 300 and 900 pages, each page with prose, a ruled table, a header and a footer, and reads
each in a process of its own. Fails if 300 pages take 20 s of CPU time or 500 MB, if a requirement is
missing, or if a page costs much more in a longer file.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from backlog_squad.intake.reader import parse_spec
from tests.support.pdf import document, grid, text

SIZES = (30, 300, 900)
SECONDS, MEGABYTES = 20, 500
GROWTH_LIMIT = 1.5
"""Of the cost of one page, from one size to the next."""
PARAGRAPHS, ROWS = 5, 10


def page(number: int) -> list[str]:
    drawn = [text(40, "Depot specification", size=8), text(80, f"Process {number}", size=14, font="bold")]
    for at in range(PARAGRAPHS):
        lines = (
            f"RN-{number * PARAGRAPHS + at}: The depot shall keep a record of each parcel at gate {at},",
            f"with its weight, its sender and its destination, and shall show that record on line {number}",
            "to the clerk who asks for it.",
        )
        drawn += [text(110 + 46 * at + 12 * row, words) for row, words in enumerate(lines)]
    rows = [
        (
            f"RF-{number * ROWS + at}",
            f"The system shall print a label for parcel {at} of\nlot {number} as soon as "
            "the scale has sent its\nweight to the counter.",
            "The label is ready within\ntwo seconds",
            "High",
        )
        for at in range(ROWS)
    ]
    table = grid(
        340, [72, 130, 350, 480, 530], [("ID", "Requirement", "Acceptance", "Priority"), *rows], "bold"
    )
    return [*drawn, table, text(815, f"Page {number}", size=8)]


def measure(data: bytes) -> tuple[float, float, int]:
    """CPU seconds, the process's peak of resident megabytes, and the ids found."""
    start = time.process_time()
    spec = parse_spec(data, "the benchmark")
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return seconds, peak, sum(found.labelled for found in spec.requirements)


def main() -> None:
    print(f"| Pages | Ids | CPU s | Peak MB |\n|{' --- |' * 4}")
    faults, before = [], None
    for pages in SIZES:
        data = document(*map(page, range(1, pages + 1)))
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, peak, ids = pool.submit(measure, data).result()
        print(f"| {pages} | {ids} | {seconds:.1f} | {peak:.0f} |", flush=True)
        costs = (seconds / pages, peak / pages)
        if ids != pages * (PARAGRAPHS + ROWS):
            faults.append(f"{pages} pages gave the wrong number of ids")
        if pages == 300 and (seconds >= SECONDS or peak >= MEGABYTES):
            faults.append("300 pages cost too much")
        if before and any(now > GROWTH_LIMIT * then for now, then in zip(costs, before, strict=True)):
            faults.append(f"a page costs too much more among {pages}")
        before = costs
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
