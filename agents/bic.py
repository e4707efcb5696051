"""Bic, the senior architect: reads the whole spec and writes the note that the others build on."""

import re
from collections.abc import Sequence

from langchain_core.language_models import BaseChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate

from agents._prompts import system_prompt
from backlog_squad.backlog.assignment import Revision
from backlog_squad.backlog.item import Stage
from backlog_squad.context.openapi import list_of_operations
from backlog_squad.core.errors import BadReply, PromptTooLong, TooLarge
from backlog_squad.core.events import Notice
from backlog_squad.core.messages import tr
from backlog_squad.core.text import printable
from backlog_squad.drafting.brief import Brief
from backlog_squad.drafting.briefing import CODE_CHARACTERS, CONTEXT_CHARACTERS
from backlog_squad.drafting.job import Job

_SHARES_OF_SPEC = (1, 1, 4, 16)
"""After a reply that does not fit, he is asked to be brief; then he reads the start of each paragraph."""
_BE_BRIEF = "\n\nYour last note did not fit. Keep this one under 300 words."
_FENCED = re.compile(r"```(?:markdown|md)?\n((?:(?!```).)*)```", re.DOTALL)


class Bic:
    def __init__(self, job: Job, llm: BaseChatModel) -> None:
        self.job = job
        prompt = ChatPromptTemplate.from_messages([("system", "{system}"), ("human", "{job}")])
        self._chain = prompt | llm | StrOutputParser()

    def work(self, revisions: Sequence[Revision]) -> None:
        if not self.job.draft.head.note:
            self._write("")
        if revisions:
            self._write("\n\n".join(revision.note for revision in revisions))

    def _write(self, request: str) -> None:
        job, head = self.job, self.job.draft.head
        subjects = [found.text for found in head.requirements]
        # An API is usually in English, so a spec in another language shares no word with it.
        context = list_of_operations(job.library.passages, CONTEXT_CHARACTERS // 2)
        context += job.library.about(subjects, CONTEXT_CHARACTERS - sum(len(each.text) for each in context))
        code = job.repository.about(subjects, CODE_CHARACTERS) if job.repository else []
        overflowed = False
        for attempt, share in enumerate(_SHARES_OF_SPEC):
            if overflowed and share == 1:
                continue
            if share > 1:
                job.listener(
                    Notice(tr("The spec does not fit Bic's model, so he reads it abridged."), warning=True)
                )
            brief = Brief(
                stage=Stage.ARCHITECTURE,
                language=head.language,
                title=job.spec.title,
                architecture_note=head.note,
                repository=job.repository.overview if job.repository else "",
                code=tuple(code[: len(code) // share]),
                spec=_abridged(job.spec.text, share),
                context=tuple(context[: len(context) // share]),
                request=request,
            )
            text = brief.as_text() + (_BE_BRIEF if attempt else "")
            try:
                note = printable(
                    self._chain.invoke({"system": system_prompt("bic", job), "job": text})
                ).strip()
                break
            except TooLarge as error:
                overflowed = isinstance(error, PromptTooLong)
                if share == _SHARES_OF_SPEC[-1]:
                    raise
        if not (note := (fenced[1] if (fenced := _FENCED.fullmatch(note)) else note).strip()):
            raise BadReply(tr("Bic's model answered with no text. Run the same command again."))
        job.draft.put(note=note, outline_note=job.crew.is_outline("bic"))


def _abridged(text: str, share: int) -> str:
    lines = text.splitlines()
    return "\n".join(line if line.startswith("#") else line[: len(line) // share] for line in lines)
