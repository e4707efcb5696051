"""The services explain a failure for the command line. At the table there are no commands or flags."""

import re

_OPTIONS = {
    "--name": "Backlog name",
    "--area": "Area path",
    "--iteration": "Iteration path",
    "--parent": "Parent",
    "--field": "Other fields",
    "--adopt": "Adopt",
    "--local": "Use the local board",
}
_FLAG = re.compile(rf"(?<![\w-])({'|'.join(_OPTIONS)})(?![\w-])")
_REPEAT = re.compile(r"\b([Rr])un the same command(?: again)?")


def in_page_words(text: str) -> str:
    text = _FLAG.sub(lambda flag: f'the option "{_OPTIONS[flag[0]]}"', text)
    text = _REPEAT.sub(lambda verb: "Try again" if verb[1] == "R" else "try again", text)
    text = text.replace("Make the plan again.", "Draft it again, from Options.")
    return text[:1].upper() + text[1:] if text.startswith("the option") else text
