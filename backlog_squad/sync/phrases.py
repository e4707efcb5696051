"""The few words that code, and not a model, puts on a board."""

from backlog_squad.core.messages import in_language

PHRASES = {
    "title": "Title",
    "description": "Description",
    "criteria": "Acceptance criteria",
    "estimate": "Estimate",
    "priority": "Priority",
    "parent": "Parent",
    "predecessors": "Predecessors",
    "contract": "Contract",
    "files": "Files to change",
    "new_files": "Files to add",
    "done": "Definition of done",
    "assumptions": "Assumptions",
    "questions": "Open questions",
    "how_to_answer": 'To answer, leave a comment such as "Answer {id}: your decision".',
    "answer": "Answer",
    "decision": "Decision",
    "decisions": "Decisions",
    "in_doubt": "The requirement has changed since, so look at this decision again.",
    "sources": "Source requirements",
    "requirements": "Requirements",
    "architecture": "Architecture",
    "see_note": "The architecture note is attached to this item as {file}.",
    "conflict": "a person's edit was kept, so this item was not fully updated. This is what "
    "would have been written.",
    "kept": "the conflict was resolved, and the person's edit stays.",
    "replaced": "the conflict was resolved by replacing the person's edit. This is what it said.",
    "obsolete": "this item is obsolete: the backlog of the current spec no longer has it. "
    "Nothing was deleted.",
    "rewritten": "this Story changed after work on it had started.",
    "adopted_changed": "a requirement that this item answers for has changed. Its text is yours, so it "
    "was left as it is.",
    "before": "Before",
    "now": "Now",
    "renumbered": "the spec was renumbered, so an old id in this item may now mean another requirement.",
    "undone": "the last change to this Story was undone.",
    "revived": "this item is no longer obsolete.",
}


def phrase(name: str, language: str) -> str:
    return in_language(language, "board", PHRASES[name])


def comment(name: str, language: str) -> str:
    """The prefix is how people, and the boards, tell our comments from theirs."""
    return f"<p>backlog-squad: {phrase(name, language)}</p>"
