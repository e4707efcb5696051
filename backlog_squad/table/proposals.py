"""An agent's answer to a question. It is only a request, until the person approves it in `answers`."""

from backlog_squad.backlog.answering import Subjects
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.store.topics.drafts import TopicDraft
from backlog_squad.store.topics.records import Authorization, Payload
from backlog_squad.table.agent import Agent
from backlog_squad.table.draft_state import plan_of


def propose_answer(
    agent: Agent, draft: TopicDraft, topic: str, id_: str, answer: str, reason: str
) -> Authorization:
    return agent.propose_answer(topic, reason, proposal_of(plan_of(draft).backlog, id_, answer))


def proposal_of(backlog: Backlog, id_: str, answer: str) -> Payload:
    """All that the person reads before deciding: `about` is the question or the requirement."""
    decision = Subjects(backlog).decision(id_, answer, author="", date="")
    texts = {each.id: each.text for each in backlog.requirements}
    texts |= {each.id: each.text for each in backlog.questions}
    standing = backlog.answers().get(decision.question)
    return {
        "id": decision.subject,
        "about": texts[decision.subject],
        "answer": decision.text,
        "replaces": standing.signed if standing else None,
    }
