"""One seeded trial: a first run, a sync and an undo against a faulty Azure DevOps."""

from dataclasses import dataclass, field

from tests.support.squad import Squad, rule_text, spec_text
from tests.support.team import team_on, with_dependencies

TRIES = 8


@dataclass
class Trial:
    faults: list = field(default_factory=list)
    commands: int = 0
    reruns: int = 0
    """Commands that had to be given again because they did not exit 0."""
    whole: bool = True
    """After each step, the board said what it says when nothing goes wrong."""
    duplicates: int = 0
    repeated_requests: int = 0


def fault_trial(folder, seed, *, rate, requirements):
    """With an odd seed, the sync starts on a machine with no store."""
    first = spec_text(requirements)
    second = spec_text(requirements + 1, changes={1: rule_text(1) + " Twice.", 3: None})
    trial = Trial()
    with team_on("azure", folder / "calm") as calm, team_on("azure", folder / "faulty") as team:
        calm.squad, team.squad = Squad(with_dependencies), Squad(with_dependencies)
        team.azure.faults.randomly(seed, rate)
        wrote = []

        def step(command):
            for _ in range(TRIES):
                result = command()
                wrote.extend([result.run] if team.writes else [])
                if result.exit_status == 0:
                    break
                trial.reruns += 1
            trial.commands += 1
            trial.whole &= result.exit_status == 0

        def compare():
            team.azure.settle()
            trial.whole &= team.content() == calm.content()
            trial.duplicates += team.duplicates()

        for spec in (first, second):
            if spec is second and seed % 2:
                team.change_machine()
            wrote.clear()
            calm.run(spec)
            step(lambda spec=spec: team.run(spec))
            compare()
        calm.undo()
        for run in wrote[::-1]:
            step(lambda run=run: team.undo(run))
        compare()
        trial.faults = team.azure.faults.injected
        trial.repeated_requests = len(team.squad.briefs) - len(calm.squad.briefs)
    return trial
