"""Builds an agent's system prompt from its file in `prompts/`."""

import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from backlog_squad.core.language import language_name
from backlog_squad.core.text import without_emphasis
from backlog_squad.drafting.job import Job
from backlog_squad.drafting.tool_schema import TOOL_NAME


@cache
def _templates() -> Environment:
    # A prompt is not HTML, and what a user typed goes in as a value, never as a template.
    return Environment(
        loader=FileSystemLoader(Path(__file__).parent / "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def system_prompt(agent: str, job: Job, file: str = "", *, tool: str = TOOL_NAME, kind: str = "") -> str:
    """`file` names a prompt other than the agent's own."""
    language = job.draft.head.language
    template = _templates().get_template(f"{file or agent}.md")
    return template.render(
        language=language_name(language),
        stack=job.stack or (job.repository and job.repository.stack),
        themes=job.draft.head.themes_owed,
        tasks=job.draft.head.task_mode,
        rules=job.rules.but(story_template=_as_plain_text(job.rules.story_template)),
        repository=bool(job.repository),
        tool=tool,
        kind=kind,
        instructions=job.crew.role(agent).instructions,
    )


def _as_plain_text(markdown: str) -> str:
    """A description is plain text, so the board would show the marks of a template's headings."""
    return re.sub(r"(?m)^#{1,6} +", "", without_emphasis(markdown))
