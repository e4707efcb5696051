"""Read a spec from a file, a stream or bytes."""

import re
from pathlib import Path
from typing import BinaryIO

from backlog_squad.core.errors import UsageError
from backlog_squad.core.spec import SECTION_SEPARATOR, Requirement, SetAside, Spec, wording

SIZE_LIMIT = 20 * 1024 * 1024

_LABEL = re.compile(r"(?:[-*+] +)?[*\[]*([A-Z]+-?\d+(?:\.\d+)*)[*\]]*[ :–-]*")
_ASIDE = re.compile(r"gloss|out of scope|fora do escopo|context|background", re.IGNORECASE)


def read_spec(path: Path) -> Spec:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, str(path))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def read_stream(stream: BinaryIO, source: str = "standard input") -> Spec:
    return parse_spec(stream.read(SIZE_LIMIT + 1), source)


def parse_spec(data: bytes, source: str) -> Spec:
    if len(data) > SIZE_LIMIT:
        raise UsageError(f"{source} is too large. Split it into several specs.")
    text = data.decode("utf-8-sig", "replace")
    title = ""
    headings: dict[int, str] = {}
    found: list[Requirement] = []
    aside: list[SetAside] = []
    for block in re.split(r"\n\s*\n|\n(?=[-*+] |#)|(?<=\n)(?=\[?[A-Z]+-?\d)", text):
        block = block.strip()
        if heading := re.match(r"(#+) (.*)", block):
            if title:
                headings = {n: h for n, h in headings.items() if n < len(heading[1])}
                headings[len(heading[1])] = heading[2]
            title = title or heading[2]
            block = block[heading.end() :].strip()
        if not block:
            continue
        section = SECTION_SEPARATOR.join(headings.values())
        if _ASIDE.search(section):
            aside.append(SetAside(text=block, reason=section))
        elif label := _LABEL.match(block):
            found.append(
                Requirement(id=label[1], text=" ".join(block[label.end() :].split()), section=section)
            )
        elif found and found[-1].labelled and found[-1].section == section:
            found[-1] = found[-1].model_copy(update={"text": f"{found[-1].text}\n{block}"})
        else:
            found.append(
                Requirement(id=f"P-{wording(block)[:6]}", text=block, section=section, labelled=False)
            )
    if not found:
        raise UsageError(f"{source} is empty of requirements. Give a spec that says what the system must do.")
    language = "pt" if len(re.findall(r"\b(?:que|não|uma)\b", text)) > text.count(" the ") else "en"
    return Spec(
        title=title or found[0].text[:80],
        language=language,
        text=text,
        requirements=tuple(found),
        set_aside=tuple(aside),
    )
