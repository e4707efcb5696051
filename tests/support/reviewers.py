"""The scripted squad, joined by a critic, a reviewer and a council. Give it to a stand-in as `answer`."""

from backlog_squad.flows.prompts import data_in
from tests.support.squad import Squad, spec_text

CRITIQUE = "- Nothing says who may open a locker."


def first(work, kind):
    return next(item["key"] for item in work["items"] if item["type"] == kind)


class Reviewers:
    """`findings(work)` gives the reviewer's reply, and `turn(step, data)` a council member's."""

    def __init__(self, findings=lambda work: [], turn=None, squad=None):
        self.findings = findings
        self.turn = turn or _turn
        self.squad = squad or Squad()
        self.critiqued, self.reviewed, self.turns = [], [], []

    def __call__(self, system, user, tool_names):
        if user.endswith("</council>"):
            step = system.split('"')[1]
            self.turns.append((step, data_in(user)))
            return self.turn(step, data_in(user))
        if not user.endswith("</work>"):
            return self.squad(system, user, tool_names)
        if not tool_names:
            self.critiqued.append(data_in(user))
            return CRITIQUE
        self.reviewed.append(data_in(user))
        found = self.findings(data_in(user))
        return {"findings": found} if isinstance(found, list) else found


def _turn(step, data):
    if step == "spec":
        return f"```markdown\n{spec_text(6)}```"
    return f"## The {step}\n\n" + data.get("correction", "As asked.")
