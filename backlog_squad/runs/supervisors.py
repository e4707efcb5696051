"""Who takes part in a run besides the four agents."""

from backlog_squad.drafting.job import Supervisor
from backlog_squad.flows.checkpoints import CheckpointSupervisor
from backlog_squad.flows.reviews import Reviews
from backlog_squad.runs.options import Options


def supervisors_for(options: Options) -> list[Supervisor]:
    """A person has the last word, on work that the models have already reviewed."""
    reviews = [Reviews(options.flow.steps)] if options.flow.steps else []
    person = [CheckpointSupervisor(options.checkpoint)] if options.checkpoint else []
    return [*reviews, *person]
