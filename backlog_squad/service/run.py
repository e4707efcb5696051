"""`run`: from a spec to a backlog on the board."""

from backlog_squad.formats.result import RunResult
from backlog_squad.runs.drafting import prepare
from backlog_squad.runs.frame import Run, execute, open_board
from backlog_squad.runs.options import Options
from backlog_squad.runs.squad import check_models
from backlog_squad.wiring import Context


def run_spec(context: Context, options: Options) -> RunResult:
    def work(run: Run) -> None:
        if publisher := prepare(run, options):
            run.publish(publisher)

    with open_board(context, options.local) as board:
        check_models(context, options, board)
        return execute(context, board, "run", options.backlog_name, work, strict=options.strict)
