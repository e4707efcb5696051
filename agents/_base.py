"""What Mimi, Givaldo and Jaiminho share: batches side by side, each an executor around the tool."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import replace
from itertools import count
from typing import Any, ClassVar

from langchain_classic.agents import AgentExecutor
from langchain_classic.agents.agent import RunnableAgent
from langchain_core.agents import AgentAction, AgentFinish
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import BaseTool

from agents._prompts import system_prompt
from backlog_squad.backlog.assignment import Assignment, Order, Revision, assignments, requested
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import AGENT, STAGE_OF, Item, ItemType
from backlog_squad.core.errors import BadReply, SquadError, TooLarge
from backlog_squad.core.events import Notice, Repairing
from backlog_squad.core.messages import tr
from backlog_squad.drafting import schedule, small_models
from backlog_squad.drafting.briefing import Briefing
from backlog_squad.drafting.events import ItemsDrafted
from backlog_squad.drafting.job import Job
from backlog_squad.drafting.loads import Load, grouping_load, load_of, loads_below, new_items, output_tokens
from backlog_squad.drafting.narrowed_schema import narrowed_schema

TRIES = 4
"""Requests that one batch may take: the first, and three for what is missing."""
_BAD_BATCHES_SPLIT = 6
"""Enough to single out one item among dozens, and a bound on a model that answers nothing."""
_DEAD_ENDS = 3
"""After this many failures that could not be made smaller, and no success, size is not what is wrong."""
_SAME_AGAIN = "\n\nThat is twice that it has given this answer. Do not send the same reply: do what it says."

Batch = list[Assignment]
CreateTool = Callable[[Draft, Order], tuple[BaseTool, Callable[[], Batch]]]


class ToolAgent:
    kind: ClassVar[ItemType]

    def __init__(self, job: Job, llm: BaseChatModel, create_tool: CreateTool) -> None:
        self.job = job
        self.stage = STAGE_OF[self.kind]
        self.name = AGENT[self.stage]
        self._llm = llm
        self._bad_batches = count()
        self._dead_ends = 0
        self._ever_answered = False
        self._create_tool = create_tool
        self._system = system_prompt(self.name, job)
        self._areas = job.areas if self.kind is ItemType.FEATURE else {}
        self._briefing = Briefing(
            job.draft, job.spec.title, self.kind, job.library, job.repository, self._areas
        )

    def work(self, revisions: Sequence[Revision]) -> None:
        """Do what was asked, then all that the draft still needs from this agent."""
        if revisions:
            self.perform(requested(self.job.draft.backlog(), self.kind, revisions), revising=True)
        self.complete()

    def complete(self) -> None:
        work = self.owed()
        self.perform(work, revising=any(each.revise for each in work))

    def owed(self) -> Batch:
        return assignments(self.job.draft.backlog(), self.kind, self.job.rules)

    def loads_below(self, work: Batch) -> list[Load]:
        """What this work will bring to the later stages, which need request slots too."""
        rules = self.job.rules
        parents = sum(new_items(each, self.kind, rules) for each in work)
        return loads_below(self.kind, parents, sum(len(each.cover) for each in work), rules)

    def perform(self, work: Batch, *, revising: bool = False, grouping_only: bool = False) -> None:
        if not work:
            return
        self._briefing.take_stock()
        rules, pace = self.job.rules, self.job.crew.pace(self.name)
        load = load_of(work, self.kind, rules, revising=revising)
        loads = [grouping_load(work[0])] if grouping_only else [load, *self.loads_below(work)]
        (requests, *_), _ = schedule.cuts(loads, pace)
        sizes = [output_tokens(each, self.kind, rules) for each in work]
        try:
            self._side_by_side(
                schedule.share_out(work, sizes, requests, pace.cap), pace.parallel, grouping_only
            )
        finally:
            self.job.draft.tidy()

    def _side_by_side(self, batches: list[Batch], parallel: int, grouping_only: bool) -> None:
        """When the model becomes unavailable, replies already on their way are still taken."""
        failure: SquadError | None = None
        running: set[Future[list[Batch]]] = set()
        with ThreadPoolExecutor(parallel) as pool:
            try:
                while running or (batches and not failure):
                    while batches and not failure and len(running) < parallel:
                        batch = batches.pop(0)
                        # The copy carries the caller's language, for the errors that it will show.
                        running.add(pool.submit(copy_context().run, self._execute, batch, grouping_only))
                    # The timeout lets Ctrl-C through on Windows.
                    done, running = wait(running, timeout=0.2, return_when=FIRST_COMPLETED)
                    for future in done:
                        try:
                            # Smaller batches go first, so that it soon shows whether they help.
                            batches[:0] = future.result()
                        except SquadError as error:
                            failure = failure or error
            except BaseException:
                self.job.clock.stop()
                raise
        if failure:
            raise failure

    def _execute(self, batch: Batch, grouping_only: bool) -> list[Batch]:
        """Gives the smaller batches to try instead, if this one was too much for a reply."""
        job = self.job

        def on_saved(items: Sequence[Item]) -> None:
            job.listener(ItemsDrafted(self.stage, tuple(items)))

        outline = job.crew.is_outline(self.name)
        order = Order(
            self.kind, batch, outline, grouping_only, on_saved, job.rules, job.repository, self._areas
        )
        tool, remaining = self._create_tool(job.draft, order)
        answers: list[str] = []
        model = job.crew.playing(self.name)

        def decide(inputs: dict[str, Any]) -> AgentAction | AgentFinish:
            # The registry ends the loop, so a good batch costs one request and a claim ends nothing.
            answers[:] = [answer for _, answer in inputs["intermediate_steps"]]
            # Once the tool has said the same three times, there is nothing new to tell the model.
            if not remaining() or self._singles(remaining()) or (answers and answers.count(answers[-1]) > 2):
                return AgentFinish({"output": ""}, "")
            return self._ask(tool, replace(order, work=remaining()), answers)

        agent = RunnableAgent(runnable=RunnableLambda(decide), stream_runnable=False)
        executor = AgentExecutor(
            agent=agent, tools=[tool], max_iterations=TRIES, return_intermediate_steps=True
        )
        try:
            steps = executor.invoke({})["intermediate_steps"]
        except BadReply as error:
            halves = _halves(remaining())
            if halves and self._worth_splitting(error):
                job.listener(Notice(tr("{error} Asking for half as much at a time.", error=error)))
                return halves
            job.crew.fall_back(self.name, str(error))
            if job.crew.playing(self.name) != model:
                return [remaining()]
            self._dead_ends += 1
            job.difficulties.append(
                tr("{error} If that keeps happening, try another LLM_MODEL.", error=error)
            )
        else:
            self._ever_answered |= bool(steps)
            if singles := self._singles(remaining()):
                return singles
            if remaining():
                last = " ".join(answers[-1].splitlines()[1:3])
                job.difficulties.append(
                    tr(
                        "{name} did not finish in {count} tries. {last}",
                        name=self.name.title(),
                        count=len(steps),
                        last=last,
                    )
                )
        return []

    def _singles(self, batch: Batch) -> list[Batch]:
        """Its parts, if it is too much for a small model. A run may change over to one at any request."""
        singles = small_models.one_at_a_time(batch) if self.job.crew.is_small(self.name) else []
        return singles if len(singles) > 1 else []

    def _worth_splitting(self, error: BadReply) -> bool:
        if isinstance(error, TooLarge):
            return self._ever_answered or self._dead_ends < _DEAD_ENDS
        # A blocked or empty reply may be down to one item, which must not hold back the others.
        return next(self._bad_batches) < _BAD_BATCHES_SPLIT

    def _ask(self, tool: BaseTool, order: Order, answers: list[str]) -> AgentAction:
        """Each try is a fresh request for what is left: no provider has to accept its own old calls back."""
        brief = self._briefing.brief(order.work, grouping_only=order.grouping_only)
        # Another batch may have changed the run over since this one was found to fit.
        small = self.job.crew.is_small(self.name) and not self._singles(list(order.work))
        routine = small and small_models.is_routine(brief, self.job.draft)
        brief = small_models.bare_brief(brief, routine) if small else brief
        system = system_prompt(self.name, self.job, f"{self.name}_small") if routine else self._system
        text = brief.as_text()
        if answers:
            answer = answers[-1]
            self.job.listener(Repairing(self.stage, tuple(answer.splitlines()[1:])))
            text += f"\n\nThe job above is what remains. The tool answered your last reply:\n{answer}"
            text += _SAME_AGAIN if answers.count(answer) > 1 else ""
        offered: BaseTool | dict[str, Any] = tool
        if self.job.crew.enforces_schema(self.name):
            parameters = narrowed_schema(order, brief)
            if small:
                small_models.guide(parameters, brief, routine)
            function = {"name": tool.name, "description": tool.description, "parameters": parameters}
            offered = {"type": "function", "function": function}
        reply = self._llm.bind_tools([offered], tool_choice="any").invoke(
            [SystemMessage(system), HumanMessage(text)]
        )
        return AgentAction(tool.name, {"calls": [call["args"] for call in reply.tool_calls]}, "")


def _halves(batch: Batch) -> list[Batch]:
    if len(batch) > 1:
        return [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
    parts = batch[0].parts(2)
    return [[part] for part in parts] if len(parts) > 1 else []
