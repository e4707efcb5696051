"""How long a large repository takes to map, and what the map adds to a request.

python -m benchmarks.repository [--files 50000] [DIR ...]
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from backlog_squad.context.repository import Repository
from backlog_squad.drafting.briefing import CODE_CHARACTERS

TARGET_SECONDS = 10
MOST_CHARACTERS = (3_000, CODE_CHARACTERS, 4_500)
NOUNS = "order invoice customer payment refund parcel voucher stock supplier report ticket contract".split()  # noqa: SIM905
STORIES = [f"A clerk can cancel the {noun} of a customer and see its status" for noun in NOUNS]
GO = """
// {T} is kept for the audit.
type {T} struct {{
\tID     string `json:"id"`
\tStatus string `json:"{t}Status"`
}}

func Mount{T}(r chi.Router) {{
\tr.Get("/{t}/{{id}}", func(w http.ResponseWriter, r *http.Request) {{
\t\tif err := load(r.Context(), "SELECT * FROM {t} WHERE id = $1"); err != nil {{
\t\t\thttp.Error(w, "It could not be loaded", 500)
\t\t}}
\t}})
}}
"""
TYPESCRIPT = """
export interface {T} {{
  id: string;
  {t}Status: string;
}}

/** Shows one row. */
export function {T}Row({{ row }}: {{ row: {T} }}) {{
  const [open, setOpen] = useState(false);
  useEffect(() => void api.get("/{t}/" + row.id).then(() => setOpen(true)), [row.id]);
  return <li className="row">{{open ? row.id : "Loading"}}</li>;
}}
"""


def write_repository(root: Path, count: int) -> None:
    """Every file is source of about 4 KB, and dense with declarations."""
    chance = random.Random(1)
    made_up = ["".join(chance.choices("bdfgklmnprstvaeiou", k=7)) for _ in range(5000)]
    (root / ".gitignore").write_text("".join(f"*.{word}\n/{word}.d/\n" for word in made_up[:50]))
    for number in range(count):
        template, suffix = (GO, "go") if number % 2 else (TYPESCRIPT, "tsx")
        noun = chance.choice(NOUNS)
        names = [noun + word.title() for word in chance.sample(made_up, 10)]
        folder = root / "services" / made_up[number % 40] / made_up[number % 2000]
        folder.mkdir(parents=True, exist_ok=True)
        text = "".join(template.format(t=name, T=name[0].upper() + name[1:]) for name in names)
        (folder / f"{names[0]}{number}.{suffix}").write_text(text)


def processor_seconds() -> float:
    """Ours and git's."""
    return sum(os.times()[:4])


def measure(label: str, root: Path) -> float:
    start, began = processor_seconds(), time.perf_counter()
    repository = Repository(root)
    wall = time.perf_counter() - began
    seconds, start = processor_seconds() - start, time.process_time()
    files = [repository.files_about(story) for story in STORIES]
    repository.nearest("services/orders/order_handler.go")
    look_up = (time.process_time() - start) / (len(STORIES) + 1)
    sizes = [
        sum(len(p.source + p.text) for p in each)
        for each in (repository.about(STORIES, CODE_CHARACTERS), *files)
    ]
    characters = (len(repository.overview), sizes[0], max(sizes[1:]))
    tokens = " | ".join(f"{size // 4:,}" for size in characters)
    times = f"{seconds:.1f}, {wall:.1f} | {look_up * 1000:.0f}"
    print(f"| {label} | {len(repository.files):,} | {times} | {tokens} |")
    if any(size > most for size, most in zip(characters, MOST_CHARACTERS, strict=True)):
        raise SystemExit(f"Over the bounds of {MOST_CHARACTERS} characters.")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("folders", nargs="*", type=Path)
    arguments = parser.parse_args()
    print("| Repository | Files | CPU s, wall s | A look-up, ms | Overview | Facts | A Story's files |")
    print("|---" * 7 + "|")
    for folder in arguments.folders:
        measure(folder.name, folder)
    with tempfile.TemporaryDirectory() as name:
        write_repository(root := Path(name), arguments.files)
        plain = measure("Generated, plain folder", root)
        subprocess.run(["git", "init", "-q", name], check=True)
        slowest = max(plain, measure("Generated, git checkout", root))
    if slowest > TARGET_SECONDS:
        raise SystemExit(f"Over the target of {TARGET_SECONDS} s.")


if __name__ == "__main__":
    main()
