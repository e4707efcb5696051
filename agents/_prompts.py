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


def system_prompt(agent: str, job: Job) -> str:
    language = job.draft.head.language
    template = _templates().get_template(f"{agent}.md")
    return template.render(
        language=language_name(language),
        stack=job.stack or (job.repository and job.repository.stack),
        themes=job.draft.head.themes_owed,
        tasks=job.draft.head.task_mode,
        rules=job.rules,
        repository=bool(job.repository),
        tool=TOOL_NAME,
        instructions=job.crew.role(agent).instructions,
    )
