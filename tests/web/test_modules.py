"""The page's JavaScript obeys the rule that import-linter holds the Python to."""

import re
from graphlib import TopologicalSorter

from tests.support.program import ROOT

STATIC = ROOT / "backlog_squad" / "web" / "static"


def test_the_modules_import_in_no_circle_and_are_all_preloaded():
    imports = {
        path.name: re.findall(r"""(?:from|import)\s*\(?["']\./(.+?)["']""", path.read_text(encoding="utf-8"))
        for path in STATIC.glob("*.js")
    }
    *imported, entry = TopologicalSorter(imports).static_order()
    page = (STATIC / "index.html").read_text(encoding="utf-8")
    assert entry == "main.js"
    assert set(imported) == set(re.findall(r'modulepreload" href="/(.+?)"', page))
