"""Asks a critic for prose, or a reviewer for findings, and checks what comes back."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage
from pydantic import BaseModel, ConfigDict, Field, Json, ValidationError

from backlog_squad.backlog.backlog import Remark
from backlog_squad.backlog.item import STAGE_OF, ItemType, Stage
from backlog_squad.core.errors import BadReply, SquadError, TooLarge
from backlog_squad.core.events import Notice, Repairing
from backlog_squad.core.language import language_name
from backlog_squad.core.messages import tr
from backlog_squad.core.text import listed, printable, shorten
from backlog_squad.drafting.job import Job
from backlog_squad.flows.prompts import data_block, system_prompt
from backlog_squad.flows.review_material import NOTE, batches, material
from backlog_squad.formats.flow import ReviewStep
from backlog_squad.formats.versioned import explain

TOOL = "report_findings"
_TRIES = 3


class _Finding(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    key: str
    problem: str = Field(min_length=1)
    missing_story: bool | None = None


class _Report(BaseModel):
    findings: list[_Finding] | Json[list[_Finding]]
    """Some models send a list as JSON text."""


class _Refused(Exception):
    """What the reviewer must mend in its reply."""


class Reader:
    def __init__(
        self, job: Job, step: ReviewStep, on_read: Callable[[Sequence[str], Sequence[Remark]], None]
    ) -> None:
        self._job = job
        self._step = step
        self._role = step.role or ""
        self._on_read = on_read
        self._failed = Event()
        self._llm = job.crew.llm(self._role, step.name)
        self._system = SystemMessage(
            system_prompt(
                step.type,
                stage=step.after.value,
                language=language_name(job.draft.head.language),
                tool=TOOL,
                instructions=[*filter(None, [job.crew.role(self._role).instructions, step.instructions])],
            )
        )

    def read(self, keys: Sequence[str]) -> None:
        """Batches go side by side. When one fails, replies already on their way are still taken."""
        job = self._job
        with ThreadPoolExecutor(job.crew.pace(self._role).parallel) as pool:
            try:
                futures = [pool.submit(self._unless_failed, batch) for batch in batches(job.draft, keys)]
                # The timeout lets Ctrl-C through on Windows.
                while wait(futures, timeout=0.2).not_done:
                    pass
            except BaseException:
                job.clock.stop()
                raise
        for future in futures:
            future.result()

    def _unless_failed(self, keys: Sequence[str]) -> None:
        try:
            if not self._failed.is_set():
                self._read_note() if NOTE in keys else self._read_items(keys)
        except SquadError:
            self._failed.set()
            raise

    def _read_note(self) -> None:
        note = {"architecture_note": self._job.draft.head.note}
        try:
            self._ask([NOTE], {"spec": self._job.spec.text, **note})
        except TooLarge as error:
            text = tr(
                "{error} {role} will read the note without the spec.", error=error, role=self._role.title()
            )
            self._job.listener(Notice(text, warning=True))
            self._ask([NOTE], note)

    def _read_items(self, keys: Sequence[str]) -> None:
        try:
            self._ask(keys, material(self._job.draft, keys))
        except TooLarge as error:
            if len(keys) == 1:
                raise
            self._job.listener(Notice(tr("{error} Asking about half as much at a time.", error=error)))
            self._read_items(keys[: len(keys) // 2])
            self._read_items(keys[len(keys) // 2 :])

    def _ask(self, keys: Sequence[str], shown: dict[str, Any]) -> None:
        text = data_block("work", {"title": self._job.spec.title, **shown})
        if self._step.type == "review":
            return self._on_read(keys, self._findings(keys, text))
        critique = printable(self._llm.invoke([self._system, HumanMessage(text)]).text).strip()
        if not critique:
            raise BadReply(tr("{role}'s model answered with no text.", role=self._role.title()))
        return self._on_read(keys, [Remark(stage=self._step.after, text=critique, keys=tuple(keys))])

    def _findings(self, keys: Sequence[str], text: str) -> list[Remark]:
        """A reply that cannot be read is an error. It must not pass for a review with no findings."""
        refusal = ""
        answered: list[str] = []
        # After the same refusal twice, the next request would be a copy of the last.
        while len(answered) < _TRIES and refusal not in answered:
            answered.append(refusal)
            if refusal:
                self._job.listener(Repairing(self._step.name, (refusal,)))
            again = f"Your last reply was refused, so send all of it again. {refusal}\n\n" if refusal else ""
            tool = _tool(keys if self._job.crew.enforces_schema(self._role) else ())
            reply = self._llm.bind_tools([tool], tool_choice="any").invoke(
                [self._system, HumanMessage(again + text)]
            )
            try:
                if not reply.tool_calls:
                    raise _Refused(f"Only a call to {TOOL} counts.")
                reports = [_Report.model_validate(call["args"]) for call in reply.tool_calls]
                return [self._remark(finding, keys) for report in reports for finding in report.findings]
            except ValidationError as error:
                refusal = f"{explain(error, 3)}."
            except _Refused as error:
                refusal = str(error)
        raise BadReply(
            tr(
                "{role} gave no usable review in {count} tries. {refusal}",
                role=self._role.title(),
                count=len(answered),
                refusal=refusal,
            )
        )

    def _remark(self, finding: _Finding, keys: Sequence[str]) -> Remark:
        if finding.key not in keys:
            raise _Refused(f"{shorten(finding.key, 30)} is not under review. Valid: {listed(keys, 200)}.")
        item = self._job.draft.get(finding.key)
        stage = STAGE_OF[item.type] if item else Stage.ARCHITECTURE
        if finding.missing_story and item and item.type is ItemType.FEATURE:
            if self._step.after is Stage.FEATURES:
                raise _Refused("No Story has been written yet, so none is missing.")
            stage = Stage.STORIES
        return Remark(stage=stage, text=printable(finding.problem), keys=(finding.key,))


def _tool(keys: Sequence[str]) -> dict[str, Any]:
    """Keys are listed only for a server that enforces them, since they would defeat a prompt cache."""
    fields = {
        "key": {"type": "string", "description": "What must change."} | ({"enum": [*keys]} if keys else {}),
        "problem": {"type": "string", "description": "What is wrong, and what would mend it."},
        "missing_story": {"type": "boolean", "description": "The key is a Feature that lacks a Story."},
    }
    finding = {"type": "object", "properties": fields, "required": ["key", "problem"]}
    parameters = {
        "type": "object",
        "properties": {"findings": {"type": "array", "items": finding}},
        "required": ["findings"],
    }
    description = "Reports every finding at once. An empty list passes the work."
    return {
        "type": "function",
        "function": {"name": TOOL, "description": description, "parameters": parameters},
    }
