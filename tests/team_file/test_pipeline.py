"""The scripts of the pipeline in docs/team.md, run by bash as an agent runs them."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.azure.server import TOKEN, AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at
from tests.support.program import ROOT
from tests.support.squad import Squad, spec_text

TEAM = 'version = 1\n[[backlog]]\nname = "Lockers"\nspecs = ["spec.md"]\nmax-obsolete = 30\n'
PULL_REQUEST = {"Build.Reason": "PullRequest", "Build.SourceBranch": "refs/pull/7/merge"}
MERGE = {"Build.Reason": "BatchedCI", "Build.SourceBranch": "refs/heads/main"}


def step_for(build):
    """The one whose condition holds. Those with no condition only install the program."""
    [source] = re.findall(
        r"```yaml\n(.*?)```", (ROOT / "docs/team.md").read_text(encoding="utf-8"), re.DOTALL
    )

    def holds(condition):
        name, value = re.fullmatch(
            r"and\(succeeded\(\), eq\(variables\['(.+)'\], '(.+)'\)\)", condition
        ).groups()
        return build[name] == value

    [step] = [
        step for step in yaml.safe_load(source)["steps"] if "condition" in step and holds(step["condition"])
    ]
    return step


def test_a_pull_request_gets_a_summary_and_a_merge_syncs(program, tmp_path):
    program.write("backlog-squad.toml", TEAM)
    installed = f'backlog-squad() {{ {shlex.join([sys.executable, str(ROOT / "workflow.py")])} "$@"; }}\n'

    def build(kind, spec):
        """On a fresh agent. Gives the exit status and the uploaded summaries."""
        program.write("spec.md", spec)
        agent, step = tmp_path / f"agent {len(list(tmp_path.iterdir()))}", step_for(kind)
        agent.mkdir()
        azure.read_only = kind is PULL_REQUEST
        environment = program.environment(
            TF_BUILD="True",
            AGENT_TEMPDIRECTORY=str(agent),
            BACKLOG_SQUAD_HOME=str(agent / "home"),
            LLM_BASE_URL=gemini.url,
            **{name: variables[macro] for name, macro in step["env"].items()},
        )
        ended = subprocess.run(
            ["bash", "--noprofile", "--norc", "-c", installed + step["bash"]],
            cwd=program.folder,
            env=environment,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        paths = re.findall(r"^##vso\[task\.uploadsummary\](/.+)$", ended.stdout, re.MULTILINE)
        return ended.returncode, [Path(path).read_text(encoding="utf-8") for path in paths]

    with GeminiStandIn(Squad()) as gemini, AzureStandIn() as azure:
        variables = {
            "$(System.CollectionUri)": f"{azure.url}/",
            "$(System.TeamProject)": azure.project.name,
            "$(System.AccessToken)": TOKEN,
            "$(GEMINI_API_KEY)": gemini.KEY,
        }
        assert "GEMINI_API_KEY" not in step_for(PULL_REQUEST)["env"]
        assert build(MERGE, spec_text(3)) == (0, [])
        story = next(card for card in people_at(azure).items("story") if "[RF02]" in card.description)

        status, [summary] = build(PULL_REQUEST, spec_text(3).replace("3 hours", "48 hours"))
        assert status == 0 and "48 hours" in summary and f"/_workitems/edit/{story.id})" in summary

        status, [summary] = build(PULL_REQUEST, spec_text(1))
        assert status == 2 and "2 of the 3 Stories" in summary
