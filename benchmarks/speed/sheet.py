"""Prints Markdown tables, and remembers the targets that were missed."""

from dataclasses import dataclass, field


@dataclass
class Sheet:
    missed: list[str] = field(default_factory=list)

    def table(self, *headings: str) -> None:
        print()
        self.row(*headings)
        self.row(*["---"] * len(headings))

    def row(self, *cells: object) -> None:
        print(f"| {' | '.join(map(str, cells))} |", flush=True)

    def at_most(self, what: str, value: float, limit: float) -> None:
        if value > limit:
            self.missed.append(f"{what}: {value:,.4g}, and the target is at most {limit:,.4g}")
