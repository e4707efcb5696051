"""Azure's four system processes, and one inherited from Agile."""

from dataclasses import dataclass, field

CRITERIA = "Microsoft.VSTS.Common.AcceptanceCriteria"
PRIORITY = "Microsoft.VSTS.Common.Priority"
ACTIVITY, DISCIPLINE = "Microsoft.VSTS.Common.Activity", "Microsoft.VSTS.Common.Discipline"
POINTS, EFFORT, SIZE, ORIGINAL, REMAINING = (
    f"Microsoft.VSTS.Scheduling.{name}"
    for name in ("StoryPoints", "Effort", "Size", "OriginalEstimate", "RemainingWork")
)
NUMBERS = (POINTS, EFFORT, SIZE, ORIGINAL, REMAINING)
HTML = ("System.Description", "System.History", CRITERIA)
PROCESSES = ("Agile", "Scrum", "CMMI", "Basic", "Inherited")


@dataclass(frozen=True)
class FieldRule:
    required: bool = False
    default: object = None
    allowed: tuple = ()
    listed: bool = True
    """False for a conditional rule, which the type's list of fields does not show."""


@dataclass
class Type:
    name: str
    category: str
    states: tuple
    """Proposed, in progress, completed and, where the type has them, removed and resolved."""
    fields: dict = field(default_factory=dict)
    disabled: bool = False


@dataclass
class Process:
    types: dict
    size_field: str

    def default(self, category):
        return next(t for t in self.types.values() if t.category == category and not t.disabled)


def build_process(name):
    agile = ("New", "Active", "Closed", "Removed")
    scrum = ("New", "In Progress", "Done", "Removed")
    cmmi = ("Proposed", "Active", "Closed")
    basic = ("To Do", "Doing", "Done")
    size, types = {
        "Agile": (
            POINTS,
            [
                _type("Epic", "Epic", agile, EFFORT),
                _type("Feature", "Feature", agile, EFFORT),
                _type("User Story", "Requirement", (*agile, "Resolved"), POINTS, CRITERIA),
                _type("Task", "Task", agile, ORIGINAL, REMAINING),
                _type("Bug", "Bug", agile, POINTS),
            ],
        ),
        "Scrum": (
            EFFORT,
            [
                _type("Epic", "Epic", scrum, EFFORT, CRITERIA),
                _type("Feature", "Feature", scrum, EFFORT, CRITERIA),
                _type(
                    "Product Backlog Item", "Requirement", ("New", "Committed", *scrum[2:]), EFFORT, CRITERIA
                ),
                _type("Task", "Task", ("To Do", *scrum[1:]), REMAINING),
                _type("Bug", "Bug", scrum, EFFORT, CRITERIA),
            ],
        ),
        "CMMI": (
            SIZE,
            [
                _type("Epic", "Epic", cmmi, EFFORT),
                _type("Feature", "Feature", cmmi, EFFORT),
                _type("Requirement", "Requirement", cmmi, SIZE, ORIGINAL),
                _type("Task", "Task", cmmi, ORIGINAL, REMAINING),
                _type("Bug", "Bug", cmmi, SIZE),
            ],
        ),
        "Basic": (
            EFFORT,
            [
                _type("Epic", "Epic", basic),
                _type("Issue", "Requirement", basic, EFFORT),
                _type("Task", "Task", basic, REMAINING),
            ],
        ),
        "Inherited": (
            EFFORT,
            [
                _type("Epic", "Epic", agile, EFFORT),
                _type("Feature", "Feature", agile, EFFORT, disabled=True),
                _type("Owner's Capability", "Feature", agile),
                _type("User Story", "Requirement", agile, POINTS, CRITERIA, disabled=True),
                _type("História", "Requirement", ("Nova", "Ativa", "Entregue"), POINTS, EFFORT, CRITERIA),
                _type("Task", "Task", agile, ORIGINAL, REMAINING),
                _type("Bug", "Bug", agile, POINTS),
            ],
        ),
    }[name]
    return Process({type_.name: type_ for type_ in types}, size)


def _type(name, category, states, *extra, disabled=False):
    optional = ("Description", "History", "Tags", "AssignedTo", "AreaPath", "IterationPath")
    fields = {f"System.{name}": FieldRule() for name in optional} | {name: FieldRule() for name in extra}
    fields |= {f"System.{name}": FieldRule(required=True) for name in ("Title", "AreaId", "IterationId")}
    fields["System.State"] = FieldRule(required=True, default=states[0], allowed=states)
    fields[PRIORITY] = FieldRule(default=2, allowed=(1, 2, 3, 4))
    if category == "Task" and states[0] == "Proposed":
        kinds = ("Analysis", "Development", "Test", "User Education", "User Experience")
        fields[DISCIPLINE] = FieldRule(allowed=kinds)
    elif category == "Task":
        kinds = ("Deployment", "Design", "Development", "Documentation", "Requirements", "Testing")
        fields[ACTIVITY] = FieldRule(allowed=kinds)
    if category in ("Feature", "Requirement"):
        fields["Microsoft.VSTS.Common.ValueArea"] = FieldRule(True, "Business", ("Architectural", "Business"))
    return Type(name, category, states, fields, disabled)
