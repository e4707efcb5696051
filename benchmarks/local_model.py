"""Has an open-weights model on llama-server play all four agents, and checks the local board afterwards.

python -m benchmarks.local_model [MODEL] [--server PATH] [--spec FILE] [--keep FOLDER]
"""

import argparse
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import requests

from backlog_squad.backlog.item import ItemType
from backlog_squad.boards.local import LocalBoard
from backlog_squad.core.errors import UsageError
from benchmarks.gguf import from_hub

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
SPEC = """\
# Empréstimo de bicicletas

## Requisitos

- RF01: O morador retira uma bicicleta pelo aplicativo e pode ficar com ela por até 90 minutos.
- RF02: O atraso na devolução custa R$ 2,50 a cada 15 minutos.
- RF03: O morador com 3 atrasos em 30 dias fica bloqueado por 7 dias.
- RF04: O zelador recebe um aviso quando restam menos de 2 bicicletas na estação.
"""
_WORKFLOW = Path(__file__).parents[1] / "workflow.py"
_LIMITS = {"LLAMA_ARG_CTX_SIZE": "8192", "LLAMA_ARG_N_PREDICT": "3000"}
_SECONDS_TO_LOAD = 300


def _environment(**settings: str) -> dict[str, str]:
    """None of the user's keys, boards or proxies take part. LLAMA_ARG_* tunes the server."""
    kept = ("PATH", "HOME", "LANG", "LD_LIBRARY_PATH", "SYSTEMROOT", "TEMP", "TMPDIR", "CUDA_VISIBLE_DEVICES")
    return {n: text for n, text in os.environ.items() if n in kept or n.startswith("LLAMA_ARG_")} | settings


@contextmanager
def serving(program: Path, model: Path, log: Path) -> Iterator[str]:
    """Gives the server's address once the model is loaded."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", port, "--jinja", "-np", 1, "--seed", 1]
    settings = _LIMITS | _environment()
    with (
        log.open("wb") as output,
        subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=settings) as server,
    ):
        try:
            _await_health(f"http://127.0.0.1:{port}", server, log)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _await_health(address: str, server: "subprocess.Popen[bytes]", log: Path) -> None:
    deadline = time.monotonic() + _SECONDS_TO_LOAD
    with requests.Session() as session:
        session.trust_env = False
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(requests.RequestException):
                if session.get(f"{address}/health", timeout=5).ok:
                    return
            time.sleep(0.5)
    raise UsageError(f"llama-server did not come up. Its log ends:\n{log.read_text(errors='replace')[-800:]}")


def run_squad(address: str, spec: Path, folder: Path) -> dict[str, Any]:
    """The program itself, as a user starts it. Its progress goes to standard error."""
    settings = _environment(
        BACKLOG_SQUAD_HOME=str(folder / "home"),
        XDG_CONFIG_HOME=str(folder / "config"),
        LLM_MODEL="json:openai:local",
        LLM_BASE_URL=address,
        LLM_RPM="0",
        LLM_TIMEOUT="3600",
    )
    command = [sys.executable, str(_WORKFLOW), "run", str(spec), "--local", "--json"]
    ended = subprocess.run(command, cwd=folder, env=settings, stdout=subprocess.PIPE, check=False)
    if not ended.stdout:
        raise UsageError(f"The run did not start: it ended with status {ended.returncode}.")
    summary: dict[str, Any] = json.loads(ended.stdout)
    return summary


def report(summary: dict[str, Any], home: Path, seconds: float) -> list[str]:
    """Prints what is on the board, and returns what falls short. Wording is never judged."""
    with closing(LocalBoard(home / "board.sqlite3")) as board:
        saved = board.read([item["id"] for item in summary["items"] if item["id"]])
    items = [item for item in summary["items"] if item["id"] in saved]
    for item in items:
        print(f"{'  ' * list(ItemType).index(item['type'])}{item['type']} #{item['id']} {item['title']}")
    counts = Counter(item["type"] for item in items)
    errors = Counter(finding["code"] for finding in summary["findings"] if finding["kind"] == "error")
    lost = [id_ for f in summary["findings"] if f["code"] == "lost_fact" for id_ in f["requirement_ids"]]
    coverage, usage = summary["coverage"], summary["usage"]
    print(
        f"\nStatus: {summary['status']}, in {seconds / 60:.1f} minutes\n"
        f"On the board: {', '.join(f'{counts[kind]} {kind}' for kind in ItemType)}\n"
        f"Coverage: {coverage['covered']} of {coverage['total']}\n"
        f"Requirements that lost a number or a code: {', '.join(lost) or 'none'}\n"
        f"Unrepaired: {', '.join(f'{count} {code}' for code, count in errors.items()) or 'none'}\n"
        f"Requests: {usage['requests']}, with {usage['input_tokens']} tokens in, {usage['output_tokens']} out"
    )
    absent = [f"No {kind} reached the board." for kind in ItemType if not counts[kind]]
    return [*summary["problems"], *absent, *(f"{id_} lost a fact." for id_ in lost)]


def measure(arguments: argparse.Namespace, folder: Path) -> list[str]:
    if not (server := shutil.which(arguments.server)):
        raise UsageError(f"{arguments.server} was not found. Install llama.cpp, or pass --server PATH.")
    model = Path(arguments.model)
    if model.suffix != ".gguf":
        model = from_hub(arguments.model, Path(server).with_name("llama-quantize"), _environment())
    spec = arguments.spec.absolute() if arguments.spec else folder / "spec.md"
    if not arguments.spec:
        spec.write_text(SPEC, encoding="utf-8")
    with serving(Path(server), model, folder / "llama-server.log") as address:
        started = time.monotonic()
        summary = run_squad(address, spec, folder)
    return report(summary, folder / "home", time.monotonic() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default=DEFAULT_MODEL, help="a .gguf file, or a name on the hub")
    parser.add_argument("--server", default="llama-server", help="by default, the one on PATH")
    parser.add_argument("--spec", type=Path, help="by default, a Portuguese spec of four rules")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the history and the report here")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the server is ended too.
    try:
        with tempfile.TemporaryDirectory() as temporary:
            folder = (arguments.keep or Path(temporary)).absolute()
            folder.mkdir(parents=True, exist_ok=True)
            shortfalls = measure(arguments, folder)
    except (UsageError, OSError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit("\n".join(shortfalls) or 0)


if __name__ == "__main__":
    main()
