"""The services explain a failure for the command line. At the table there are no commands or flags."""

import re

from backlog_squad.core.messages import tr, translatable

_OPTIONS = {
    "--name": translatable("Backlog name"),
    "--area": translatable("Area path"),
    "--iteration": translatable("Iteration path"),
    "--parent": translatable("Parent"),
    "--field": translatable("Other fields"),
    "--adopt": translatable("Adopt"),
    "--local": translatable("Use the local board"),
}
_FLAG = re.compile(rf"(?<![\w-])({'|'.join(_OPTIONS)})(?![\w-])")
_ADVICE = {
    translatable("Run the same command again"): translatable("Try again"),
    translatable("Run the same command"): translatable("Try again"),
    translatable("Make the plan again"): translatable("Draft it again, from Options"),
}
"""A translation on the left must be the words that the services' messages have in that language."""


def in_page_words(text: str) -> str:
    reworded = _FLAG.sub(lambda flag: tr('the option "{label}"', label=tr(_OPTIONS[flag[0]])), text)
    for theirs, ours in _ADVICE.items():
        reworded = reworded.replace(tr(theirs), tr(ours)).replace(tr(theirs).lower(), tr(ours).lower())
    return reworded[:1].upper() + reworded[1:] if _FLAG.match(text) else reworded
