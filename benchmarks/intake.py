"""How intake's time and memory grow with the size of a spec.

python -m benchmarks.intake [SPEC] [--awkward]

Reads a text spec, and then ten copies of it with other ids and words. With --awkward, does the same for
inputs that are built to be slow. Fails if ten times the input costs much more than ten times as much.
"""

import argparse
import gc
import re
import sys
import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from backlog_squad.core.errors import UsageError
from backlog_squad.intake.reader import parse_spec

EXAMPLE = Path(__file__).parent.parent / "specs" / "exemplo_estorno.md"
EXAMPLE_COPIES = 70
GROWTH_LIMIT = 12
AWKWARD_GROWTH_LIMIT = 25
"""These runs are short and so noisy. Quadratic growth would show as 100."""
AWKWARD_BYTES = 30_000
TOO_QUICK_TO_JUDGE = 0.1

AWKWARD: dict[str, tuple[str, str]] = {
    "one word": ("", "a"),
    "one line": ("", "The system must work. "),
    "one line of ids": ("", "RF01: It works. "),
    "one paragraph": ("", "and so on\n"),
    "one id, many times": ("", "- RF01: It must do {n}.\n"),
    "one passage, many times": ("", "## Part {n}\n\nIt must work.\n\n"),
    "one requirement": ("## RF01 Work\n\n", "It does {n}.\n\n"),
    "one row": ("", "| a "),
    "one long column name": ("| " + "a" * 10_000 + " | b |\n|-|-|\n", "| c {n} | d |\n"),
    "headings only": ("", "## History\n"),
    "lead-ins": ("", "It has {n}:\n\n"),
    "spaces": ("a", " "),
    "digits": ("", "1."),
    "capitals": ("", "A-"),
    "rules": ("a\n", "- "),
    "quotes": ("", "> "),
    "stars": ("", "**a *b _c "),
    "brackets": ("", "[a](![b]([["),
    "backticks": ("a", "``a`"),
    "fences": ("", "```a\n"),
    "comments": ("", "<!--"),
    "open tags": ("x ", "<a <img "),
    "open tables": ("# a\n", "<table>\n"),
    "HTML tables in Markdown": ("# a\n", "<table><tr><td>a {n}<td>b</table>\n"),
    "deep HTML": ("<html>", "<div>"),
    "HTML list": ("<html><ol>", "<li>It does {n}"),
    "HTML table": ("<html><table>", "<tr><td>RF{n}<td>It works"),
    "HTML breaks": ("<html><p>", "a<br>"),
    "HTML paragraphs": ("<html>", "<p>It does <b>{n}</b>.</p>"),
}


def copies(text: str, count: int) -> bytes:
    """Each copy has its own ids and wording, or the later ones would be dropped as repeats."""
    made = []
    for number in range(count):
        tag = "".join(chr(ord("A") + int(digit)) for digit in str(number)) if number else ""
        copy = re.sub(r"\b[A-Z]{2,}(?=[-A-Z]*\d)", rf"\g<0>{tag}", text)
        made.append(re.sub(r"(?m)\.$", f" {tag}.", copy) if tag else copy)
    return "\n\n".join(made).encode()


def repeated(start: str, piece: str, times: int) -> bytes:
    count = times * AWKWARD_BYTES // len(piece.format(n=1000))
    return (start + "".join(piece.format(n=1000 + n) for n in range(count))).encode()


def _read(data: bytes) -> None:
    with suppress(UsageError):
        parse_spec(data, "the benchmark")


def seconds(data: bytes, readings: int) -> float:
    """CPU time of a reading, the best of three. A short one is repeated, to meet as much noise."""
    times = []
    for _ in range(3):
        gc.collect()
        start = time.process_time()
        for _ in range(readings):
            _read(data)
        times.append((time.process_time() - start) / readings)
    return min(times)


def megabytes(data: bytes) -> float:
    """The peak of what Python allocates."""
    tracemalloc.start()
    _read(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compare(name: str, make: Callable[[int], bytes], limit: float) -> bool:
    """Prints a row, and says whether growth stayed within the limit."""
    small, large = make(1), make(10)
    times, peaks = (seconds(small, 10), seconds(large, 1)), (megabytes(small), megabytes(large))
    slower, bigger = times[1] / times[0], peaks[1] / peaks[0]
    print(
        f"| {name} | {len(small) / 1000:.0f} | {times[0]:.2f} | {times[1]:.2f} | {slower:.1f} "
        f"| {peaks[0]:.1f} | {peaks[1]:.1f} | {bigger:.1f} |",
        flush=True,
    )
    return (slower <= limit or times[1] < TOO_QUICK_TO_JUDGE) and bigger <= limit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path, nargs="?", help="UTF-8 text; by default, copies of an example")
    parser.add_argument("--awkward", action="store_true")
    arguments = parser.parse_args()
    path, base = (arguments.spec, 1) if arguments.spec else (EXAMPLE, EXAMPLE_COPIES)
    text = path.read_text(encoding="utf-8")
    parse_spec(copies(text, base), str(path))

    print(f"| Input | KB | CPU s | at 10x | Growth | Peak MB | at 10x | Growth |\n|{' --- |' * 8}")
    passed = {path.name: compare(path.name, lambda times: copies(text, base * times), GROWTH_LIMIT)}
    for name, (start, piece) in AWKWARD.items() if arguments.awkward else ():
        make = partial(repeated, start, piece)
        passed[name] = compare(name, make, AWKWARD_GROWTH_LIMIT)
    sys.exit("\n".join(f"{name} grows too fast" for name, ok in passed.items() if not ok) or 0)


if __name__ == "__main__":
    main()
