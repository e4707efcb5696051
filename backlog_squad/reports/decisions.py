"""People's decisions as Markdown, in the order of the spec, to be folded into it."""

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.decision import Decision, in_force
from backlog_squad.backlog.passage_names import with_names
from backlog_squad.reports.markdown import inline
from backlog_squad.sync.phrases import phrase


def decisions_document(backlog: Backlog) -> str:
    requirements = {requirement.id: requirement for requirement in backlog.requirements}
    position = {id_: n for n, id_ in enumerate(requirements)}
    questions = {question.id: question.text for question in backlog.questions}

    def place(decision: Decision) -> int:
        return min((position[id_] for id_ in decision.requirement_ids), default=len(position))

    def shown(text: str) -> str:
        return inline(with_names(text, requirements))

    lines, last = [f"# {phrase('decisions', backlog.language)}: {inline(backlog.name)}"], None
    for decision in sorted(in_force(backlog.decisions), key=place):
        heading = ", ".join([*decision.requirement_ids, *(gone.id for gone in decision.lost)])
        lines += ["", f"## {shown(heading)}", ""] if heading != last else []
        lines.append(f"- {shown(decision.signed)}")
        if decision.question:
            lines.append(f"  - {decision.question}. {shown(questions[decision.question])}")
        if decision.in_doubt:
            lines.append(f"  - **{phrase('in_doubt', backlog.language)}**")
        last = heading
    return "\n".join(lines) + "\n"
