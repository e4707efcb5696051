"""The HTML report and the status page: each is one file that works offline."""

import hashlib
from base64 import b64encode
from functools import partial
from importlib.resources import files
from types import CodeType
from typing import ClassVar

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache
from markupsafe import Markup

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.passage_names import name_of, place_of, with_names
from backlog_squad.backlog.status import STATES, status_of
from backlog_squad.core.text import printable, shorten, without_emphasis
from backlog_squad.formats.result import RunResult
from backlog_squad.formats.status import StatusResult, cards_of
from backlog_squad.reports.lanes import draw
from backlog_squad.reports.markup import blocks, gherkin_lines, is_web_address, markdown_html
from backlog_squad.reports.view import View
from backlog_squad.reports.wording import labels_in, number_in


class _Compiled(BytecodeCache):
    """Each report has its own environment, and compiling the templates takes longer than filling them."""

    code: ClassVar[dict[str, CodeType | None]] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self.code.get(bucket.checksum)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.code[bucket.checksum] = bucket.code


def render_report(result: RunResult) -> str:
    """Each item's anchor is its key. The page's own ids hold a dot, which no key can."""
    view, script = View(result), _asset("report.js")
    environment = _environment(view.backlog, script)
    environment.globals.update(view=view, result=result)
    # A preview's backlog is not the board's, so it has no status.
    cards = {} if result.preview else cards_of(result.backlog, result.placed)
    page = environment.get_template("report.html").render(
        pictures=draw(view.predecessors, [story.key for story in view.stories]),
        status=status_of(result.backlog, cards) if cards else None,
    )
    return printable(page)


def render_status(result: StatusResult) -> str:
    """With no script, since mail filters hold back a page that has one."""
    return printable(_environment(result.backlog).get_template("status.html").render(result=result))


def _environment(backlog: Backlog, script: str = "") -> Environment:
    style = _asset("report.css") + _asset("progress.css")
    allowed = f"style-src {_source(style)}" + (f"; script-src {_source(script)}" if script else "")
    requirements = {requirement.id: requirement for requirement in backlog.requirements}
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
        number=partial(number_in, backlog.language),
        name=name_of,
        place=place_of,
        with_names=partial(with_names, requirements=requirements),
    )
    environment.tests.update(web_address=is_web_address)
    environment.globals.update(
        backlog=backlog,
        say=labels_in(backlog.language),
        anchors={id_: f"requirement.{n}" for n, id_ in enumerate(requirements, 1)},
        states=STATES,
        style=style,
        script=script,
        policy=f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'",
    )
    return environment


def _asset(name: str) -> Markup:
    return Markup((files("backlog_squad.reports") / "templates" / name).read_text(encoding="utf-8"))


def _source(asset: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(asset.encode()).digest()).decode()}'"
