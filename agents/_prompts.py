"""Builds an agent's system prompt from its file in `prompts/`."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from backlog_squad.core.language import language_name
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
        rules=job.rules,
        repository=bool(job.repository),
        tool=tool,
        kind=kind,
        instructions=job.crew.role(agent).instructions,
    )
