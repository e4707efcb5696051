"""Finds the messages of the table's page: the calls in its scripts, and the texts of its HTML."""

import ast
import re
from html.parser import HTMLParser

from tests.support.program import ROOT

STATIC = ROOT / "backlog_squad" / "web" / "static"
_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_CALL = re.compile(rf"\bt\({_STRING}|\bplural\({_STRING}, {_STRING}")


def page_messages():
    """Each is an English text, or a singular and its plural."""
    html = _Texts()
    html.feed((STATIC / "index.html").read_text(encoding="utf-8"))
    yield from html.texts
    for path in sorted(STATIC.glob("*.js")):
        for text, one, several in _CALL.findall(path.read_text(encoding="utf-8")):
            yield ast.literal_eval(text or f"{one}, {several}")


class _Texts(HTMLParser):
    def __init__(self):
        super().__init__()
        self.texts = []

    def handle_starttag(self, tag, attrs):
        self.texts += [value for name, value in attrs if name in ("aria-label", "placeholder")]

    def handle_data(self, data):
        if data.strip() and self.lasttag != "noscript":
            self.texts.append(data.strip())
