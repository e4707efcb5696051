"""The main job on every process under every reading of Azure DevOps. The tests play a sample of these."""

from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.azure.processes import PROCESSES
from tests.support.azure.readings import READINGS
from tests.support.first_contact import publish_change_rerun_undo
from tests.support.program import Program

if __name__ == "__main__":
    for (name, readings), board in product(READINGS.items(), (*PROCESSES, "released")):
        with TemporaryDirectory() as folder:
            process, released = ("Agile", True) if board == "released" else (board, False)
            publish_change_rerun_undo(Program(Path(folder)), process, readings, released=released)
        print(f"held: {board}, {name}", flush=True)
