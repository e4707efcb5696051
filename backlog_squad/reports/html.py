"""The HTML report: one file that works offline."""

import hashlib
from base64 import b64encode
from importlib.resources import files
from types import CodeType
from typing import ClassVar

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache
from markupsafe import Markup

from backlog_squad.core.text import printable, shorten, without_emphasis
from backlog_squad.formats.result import RunResult
from backlog_squad.reports.lanes import draw
from backlog_squad.reports.markup import blocks, gherkin_lines, markdown_html
from backlog_squad.reports.view import View


class _Compiled(BytecodeCache):
    """Each report has its own environment, and compiling the templates takes longer than filling them."""

    code: ClassVar[dict[str, CodeType | None]] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self.code.get(bucket.checksum)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.code[bucket.checksum] = bucket.code


def render_report(result: RunResult) -> str:
    """Each item's anchor is its key. The page's own ids hold a dot, which no key can."""
    view = View(result)
    style, script = _asset("report.css"), _asset("report.js")
    environment = Environment(
        loader=PackageLoader("backlog_squad.reports"),
        bytecode_cache=_Compiled(),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        markdown=markdown_html,
        blocks=blocks,
        gherkin=gherkin_lines,
        plain=without_emphasis,
        shorten=shorten,
        number=view.number,
    )
    environment.globals.update(
        view=view,
        result=result,
        backlog=view.backlog,
        say=view.labels,
        anchors={id_: f"requirement.{n}" for n, id_ in enumerate(view.requirements, 1)},
    )
    page = environment.get_template("report.html").render(
        pictures=draw(view.predecessors, [story.key for story in view.stories]),
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
        "base-uri 'none'; form-action 'none'",
    )
    return printable(page)


def _asset(name: str) -> Markup:
    return Markup((files("backlog_squad.reports") / "templates" / name).read_text(encoding="utf-8"))


def _source(asset: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(asset.encode()).digest()).decode()}'"
