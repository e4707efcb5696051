"""Small documents that are easy to misread. Inputs and expected values are model-written.

Each misread/*.json maps the name of a file beside it to these keys:

fault   What a careless reading gets wrong.
holds   Requirement id to phrases that its text must have; a nested list means any one of them. `*` is any
        requirement for each phrase, and `*1`, `*2` each stand for a different one.
lacks   Requirement id, or `*` for all, to phrases that its text must not have.
absent  Ids that must not be requirements.
says    A pattern that `requirements` must print, ignoring case. Such a file may be refused.

White space and bullets do not count, and text marked ~~struck~~ counts as gone.
"""

import json
import re
from itertools import permutations
from pathlib import Path

import pytest

from backlog_squad.core.errors import UsageError
from backlog_squad.intake.reader import parse_spec

FOLDER = Path(__file__).parent / "misread"
CASES = {
    name: case
    for path in sorted(FOLDER.glob("*.json"))
    for name, case in json.loads(path.read_bytes()).items()
}


def shown(text):
    return " ".join(re.sub(r"(?ms)~~.*?~~|^ *- ", " ", text).split())


def has_all(text, phrases):
    return all(
        any(one in text for one in ([phrase] if isinstance(phrase, str) else phrase)) for phrase in phrases
    )


@pytest.mark.parametrize("name", CASES)
def test_it_is_read_right(name):
    case, path = CASES[name], FOLDER / name
    try:
        spec = parse_spec(path.read_bytes(), f"spec{path.suffix}")
    except UsageError as error:
        if "says" not in case:
            raise
        texts, said = {}, str(error)
    else:
        texts = {found.id: shown(found.text) for found in spec.requirements}
        said = " ".join([*(f"{id_} {text}" for id_, text in texts.items()), *spec.warnings])

    holds = case.get("holds", {})
    unnamed = [phrases for id_, phrases in holds.items() if re.fullmatch(r"\*\d+", id_)]
    assert any(all(map(has_all, chosen, unnamed)) for chosen in permutations(texts.values(), len(unnamed))), (
        texts
    )
    for phrase in holds.get("*", []):
        assert any(has_all(text, [phrase]) for text in texts.values()), (phrase, texts)
    for id_, phrases in holds.items():
        assert id_.startswith("*") or has_all(texts.get(id_, ""), phrases), (id_, texts)
    for id_, phrases in case.get("lacks", {}).items():
        within = texts.values() if id_ == "*" else [texts.get(id_, "")]
        assert not [(phrase, text) for phrase in phrases for text in within if phrase in text]
    assert not set(case.get("absent", [])) & set(texts)
    assert re.search(case.get("says", ""), said, re.IGNORECASE | re.DOTALL), said
