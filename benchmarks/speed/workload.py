"""The scripted model: replies of a fixed size for each item, at a fixed speed."""

import json
import random
from dataclasses import dataclass
from typing import Any

from backlog_squad.backlog.item import Stage
from backlog_squad.drafting.brief import Brief
from tests.support.squad import NOTE, Squad

OUTPUT_CAP = 64_000
TOKENS = {Stage.ARCHITECTURE: 750, Stage.FEATURES: 400, Stage.STORIES: 450, Stage.TASKS: 150}
CHARACTERS_PER_TOKEN = 4
"""As the stand-in counts them."""

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORDS = ["".join(random.Random(n).choices(_SYLLABLES, k=2 + n % 3)) for n in range(3000)]

Item = dict[str, Any]


@dataclass(frozen=True)
class Model:
    """The schedule assumes the defaults. Other values show what a wrong assumption costs."""

    tokens_per_second: float = 200
    stories_per_feature: int = 4

    def seconds(self, output_tokens: int) -> float:
        return 1 + output_tokens / self.tokens_per_second


class SizedSquad(Squad):
    """Pads each item to its size, so that later prompts, the board and memory carry real weight.

    A Feature in Mimi's grouping pass is a title and ids, and costs what that text takes.
    """

    def reply(self, brief: Brief) -> str | dict[str, list[Item]]:
        size = TOKENS[brief.stage] * CHARACTERS_PER_TOKEN
        reply = super().reply(brief)
        if brief.stage is Stage.ARCHITECTURE:
            return _padded(NOTE, size)
        if brief.grouping_only:
            return dict(reply)
        return {"items": [_sized(item, size, brief.stage) for item in reply["items"]]}


def _sized(item: Item, size: int, stage: Stage) -> Item:
    text = item["title"] if stage is Stage.TASKS else item["description"]
    spare = size - len(json.dumps(item | {"description": text})) - len(", ")
    return item | {"description": _padded(text, len(text) + spare)}


def _padded(text: str, length: int) -> str:
    filler = " ".join(random.Random(text).choices(_WORDS, k=max(length, 0) // 4))
    return f"{text} {filler}"[: max(length, len(text))]
