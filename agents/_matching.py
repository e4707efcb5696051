"""Before anything is written, Givaldo and Mimi match the team's own Stories and Features to the spec."""

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, SystemMessage

from agents._prompts import system_prompt
from backlog_squad.backlog.adoption import Match, adopt
from backlog_squad.backlog.item import AGENT, STAGE_OF, ItemType
from backlog_squad.core.errors import BadReply
from backlog_squad.core.events import Notice
from backlog_squad.core.messages import tr
from backlog_squad.drafting.brief import Brief
from backlog_squad.drafting.job import Job
from backlog_squad.drafting.matching import MATCH_SCHEMA, MATCH_TOOL, matching_briefs, read_matches

_TRIES = 2


def _match(job: Job, kind: ItemType, llm: BaseChatModel) -> None:
    agent = AGENT[STAGE_OF[kind]]
    if job.crew.is_outline(agent):
        return
    system = SystemMessage(system_prompt(agent, job, "matching", kind=kind, tool=MATCH_TOOL))
    for brief in matching_briefs(job.draft, job.spec.title, kind, job.candidates):
        job.listener(
            Notice(
                tr(
                    "{agent}: matching {count} of the team's own items",
                    agent=agent.title(),
                    count=len(brief.candidates),
                )
            )
        )
        adopt(job.draft, job.candidates, _ask(job, llm, system, brief))


def _ask(job: Job, llm: BaseChatModel, system: SystemMessage, brief: Brief) -> list[Match]:
    """Going on without an answer would write people's Stories a second time, so the run stops instead."""
    text = brief.as_text()
    for _ in range(_TRIES):
        reply = llm.bind_tools([MATCH_SCHEMA], tool_choice="any").invoke([system, HumanMessage(text)])
        matches, problems = read_matches([call["args"] for call in reply.tool_calls], brief, job.draft)
        if not problems:
            return matches
        text = "\n".join(
            [brief.as_text(), "", "Your last reply was refused. Send it all again:", *problems[:20]]
        )
    raise BadReply(
        tr(
            "The model could not match the team's items: {problems} Try another LLM_MODEL.",
            problems=problems[0],
        )
    )


def match_peoples_items(job: Job, givaldo: BaseChatModel, mimi: BaseChatModel) -> None:
    """Stories first, since what they deliver needs no Feature of ours."""
    _match(job, ItemType.STORY, givaldo)
    _match(job, ItemType.FEATURE, mimi)
