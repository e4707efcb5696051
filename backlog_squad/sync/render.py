"""An item's fields as a board gets them."""

from collections import defaultdict

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.decision import Decision, decided_on
from backlog_squad.backlog.item import TITLE_LIMIT, Item, ItemType, utf16_length
from backlog_squad.backlog.passage_names import name_of, place_of, with_names
from backlog_squad.core.text import shorten, without_emphasis
from backlog_squad.formats.board import Layout, Values
from backlog_squad.formats.marker import Field
from backlog_squad.formats.record import NOTE_FILE
from backlog_squad.sync.markup import code_html, list_html, text_html
from backlog_squad.sync.phrases import phrase

LINKS = (Field.PARENT, Field.PREDECESSORS)
HTML = (Field.DESCRIPTION, Field.CRITERIA)
TEXT = (Field.TITLE, *HTML)


class Renderer:
    def __init__(self, backlog: Backlog, layout: Layout) -> None:
        self._layout = layout
        self._language = backlog.language
        self._requirements = {requirement.id: requirement for requirement in backlog.requirements}
        self._questions = {question.id: question for question in backlog.questions}
        self._question_ids = {question.text: question.id for question in backlog.questions}
        self._decided = decided_on(backlog.decisions)
        self._answered: dict[str, list[Decision]] = defaultdict(list)
        for id_, decision in backlog.answers().items():
            self._answered[self._questions[id_].key].append(decision)

    def values(self, item: Item, *, attached: bool = True) -> Values:
        """Every field but the links, among those that the item's type has. `attached` is about the note."""
        held = self._layout[item.type].fields
        title, criteria = self._named(item, item.title), text_html(self._named(item, item.criteria))
        sections = {
            "criteria": "" if Field.CRITERIA in held else criteria,
            "contract": code_html(item.contract),
            "files": list_html(item.files),
            "new_files": list_html(item.new_files),
            "done": list_html(item.done),
            "assumptions": list_html(self._named(item, text) for text in item.assumptions),
            "decisions": list_html(self.decisions(item)),
            "questions": self._open_questions(item),
            **self._origins(item),
        }
        if item.type is ItemType.FEATURE and attached:
            sections["architecture"] = text_html(self._phrase("see_note").format(file=NOTE_FILE))
        description = text_html(self._named(item, item.description)) + "".join(
            f"<h3>{self._phrase(name)}</h3>{body}" for name, body in sections.items() if body
        )
        values = {
            Field.TITLE: title if utf16_length(title) <= TITLE_LIMIT else shorten(title, TITLE_LIMIT // 2),
            Field.DESCRIPTION: description,
            Field.CRITERIA: criteria,
            Field.ESTIMATE: f"{item.estimate:g}" if item.estimate else "",
            Field.PRIORITY: f"{item.priority:g}" if item.priority else "",
        }
        return {name: value for name, value in values.items() if name in held}

    def _origins(self, item: Item) -> dict[str, str]:
        cited = [self._requirements[id_] for id_ in item.requirement_ids if id_ in self._requirements]
        by_name = item.rendering > 1
        if item.type is ItemType.STORY:
            quotations = (f"[{place_of(r) if by_name else r.id}] {without_emphasis(r.text)}" for r in cited)
            return {"sources": "".join(map(text_html, quotations))}
        if item.type is ItemType.TASK:
            return {}
        if by_name and not all(found.labelled for found in cited):
            return {"requirements": list_html(map(name_of, cited))}
        return {"requirements": text_html(", ".join(item.requirement_ids))}

    def _open_questions(self, item: Item) -> str:
        if item.rendering == 1 or not item.questions:
            return list_html(item.questions)
        first = self._question_ids.get(item.questions[0])
        how = text_html(self._phrase("how_to_answer").format(id=first)) if first else ""
        return list_html(self.questions(item)) + how

    def questions(self, item: Item) -> list[str]:
        ids = self._question_ids
        return [self._named(item, f"{ids[text]}. {text}" if text in ids else text) for text in item.questions]

    def decisions(self, item: Item) -> list[str]:
        """A Story shows those on its requirements, and any item the answers to its own questions."""
        ids = item.requirement_ids if item.type is ItemType.STORY else ()
        found = [*(each for id_ in ids for each in self._decided.get(id_, ())), *self._answered[item.key]]
        return list(dict.fromkeys(self._named(item, self._decision(each)) for each in found))

    def _decision(self, decision: Decision) -> str:
        question = self._questions.get(decision.question)
        subject = f"{question.id}. {question.text} →" if question else f"{decision.subject}:"
        doubt = f" {self._phrase('in_doubt')}" if decision.in_doubt else ""
        return f"{subject} {decision.signed}{doubt}"

    def _named(self, item: Item, text: str) -> str:
        return with_names(text, self._requirements) if item.rendering > 1 else text

    def _phrase(self, name: str) -> str:
        return phrase(name, self._language)
