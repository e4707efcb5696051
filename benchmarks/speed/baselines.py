"""The two plain ways to build this pipeline: one AgentExecutor a stage, and one tool call an item.

They get the product's prompts, throttle and model client, and check nothing.
"""

import json
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

import requests
from langchain_classic.agents import AgentExecutor, create_tool_calling_agent
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.tools import StructuredTool

from agents._prompts import system_prompt
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import AGENT, STAGE_OF, ItemType, Stage
from backlog_squad.backlog.rules import Rules
from backlog_squad.core.events import ignore
from backlog_squad.drafting.brief import Brief, Group
from backlog_squad.drafting.crew import Crew
from backlog_squad.drafting.job import Job
from backlog_squad.drafting.tool_schema import tool_schema
from backlog_squad.wiring import Context
from benchmarks.speed.rig import Case, Measured, Rig, rigged
from benchmarks.speed.workload import OUTPUT_CAP, TOKENS, Item, SizedSquad
from tests.support.azure.server import PAT

_NATIVE = {ItemType.FEATURE: "Feature", ItemType.STORY: "User Story", ItemType.TASK: "Task"}
_PROMPT = ChatPromptTemplate.from_messages(
    [("system", "{system}"), ("human", "{job}"), ("placeholder", "{agent_scratchpad}")]
)


def baseline(case: Case, *, one_call_a_reply: bool) -> Measured:
    squad = SizedSquad(stories_per_feature=case.model.stories_per_feature)
    whole_reply: Callable[[str], Any] = cache(lambda user: squad.reply(Brief.from_text(user)))
    sent: Counter[str] = Counter()

    def answer(system: str, user: str, tool_names: list[str]) -> Any:
        if not tool_names:
            return whole_reply(user)
        at_once = 1 if one_call_a_reply else OUTPUT_CAP // TOKENS[Brief.from_text(user).stage]
        items = whole_reply(user)["items"][sent[user] : sent[user] + at_once]
        sent[user] += len(items)
        return items or "Done."

    with rigged(case, answer) as rig:
        return rig.measure(lambda: _pipeline(rig, one_call_a_reply))


def _pipeline(rig: Rig, one_call_a_reply: bool) -> None:
    spec, rules = rig.options().spec, Rules()
    crew = Crew(Context(rig.program.setup(), clock=rig.clock), {})
    draft = Draft(Backlog(name=spec.title, language=spec.language))
    job = Job(spec, draft, crew, rules, None, ignore, rig.clock)
    brief = Brief(stage=Stage.ARCHITECTURE, language=spec.language, title=spec.title, spec=spec.text)
    note = (_PROMPT | crew.llm("bic", "")).invoke(
        {"system": system_prompt("bic", job), "job": brief.as_text()}
    )
    brief = brief.but(spec="", architecture_note=note.text, requirements=spec.requirements)

    def stage(kind: ItemType, groups: list[Group]) -> list[Item]:
        name, created = AGENT[STAGE_OF[kind]], list[Item]()
        schema = tool_schema(kind)["properties"]["items"]["items"]
        with requests.Session() as session:
            tool = StructuredTool(
                name="create_work_item",
                description="Creates one work item.",
                args_schema=schema,
                func=_creator(rig, session, kind, created),
            )
            agent = create_tool_calling_agent(crew.llm(name, ""), [tool], _PROMPT)
            text = brief.but(stage=STAGE_OF[kind], groups=tuple(groups)).as_text()
            # Resending hundreds of earlier calls takes minutes of CPU, and changes no time or request count.
            kept = 1 if one_call_a_reply else -1
            executor = AgentExecutor(
                agent=agent, tools=[tool], max_iterations=None, trim_intermediate_steps=kept
            )
            executor.invoke({"system": system_prompt(name, job), "job": text})
        return created

    ids = tuple(requirement.id for requirement in spec.requirements)
    features = stage(ItemType.FEATURE, [Group(cover=ids, count=rules.feature_range(len(ids)))])
    groups = [Group(parent=each, cover=each["requirement_ids"], count=rules.stories) for each in features]
    stories = stage(ItemType.STORY, groups)
    stage(ItemType.TASK, [Group(parent=story, themes=rules.tasks) for story in stories])


def _creator(rig: Rig, session: requests.Session, kind: ItemType, created: list[Item]) -> Callable[..., str]:
    session.auth, session.trust_env = ("", PAT), False
    url = f"{rig.azure.url}/{rig.azure.project.name}/_apis/wit/workitems/${_NATIVE[kind]}?api-version=7.1"

    def create(**item: Any) -> str:
        values = {"/fields/System.Title": item["title"], "/fields/System.Description": item["description"]}
        if parent := item.get("parent_id"):
            link = f"{rig.azure.url}/_apis/wit/workItems/{parent}"
            values["/relations/-"] = {"rel": "System.LinkTypes.Hierarchy-Reverse", "url": link}
        patch = [{"op": "add", "path": path, "value": value} for path, value in values.items()]
        reply = session.post(url, json.dumps(patch), headers={"Content-Type": "application/json-patch+json"})
        reply.raise_for_status()
        created.append(item | {"key": str(reply.json()["id"])})
        return f"Created {created[-1]['key']}."

    return create
