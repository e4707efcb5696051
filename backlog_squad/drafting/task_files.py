"""The paths that a Task names. As with a parent's id, the registry takes none on trust."""

from backlog_squad.backlog.assignment import Files
from backlog_squad.backlog.item import Item
from backlog_squad.backlog.validation import path_mistake
from backlog_squad.core.text import shorten
from backlog_squad.drafting.refusals import refusal


def with_real_files(task: Item, repository: Files) -> Item:
    """Raises Refused for an invented path that is not marked as new."""
    old, new = (
        [path.strip("`").replace("\\", "/").removeprefix("./") for path in each]
        for each in (task.files, task.new_files)
    )
    if mistake := next(filter(None, map(path_mistake, new)), ""):
        raise refusal(mistake)
    if invented := next((path for path in old if path not in new and not repository.has(path)), None):
        cause = f"{shorten(invented, 120)} is not in the repository. A file to add goes in `new_files`"
        raise refusal(cause, repository.nearest(invented))
    paths = dict.fromkeys([*old, *new])
    return task.but(
        files=tuple(filter(repository.has, paths)),
        new_files=tuple(path for path in paths if not repository.has(path)),
    )
