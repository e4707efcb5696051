"""Errors meant for users. Each message says what happened, where, and what to do next."""

from backlog_squad.core.messages import tr, translatable

_COMMON_REASONS = (
    translatable("No such file or directory"),
    translatable("Permission denied"),
    translatable("Is a directory"),
    translatable("Not a directory"),
    translatable("File exists"),
    translatable("No space left on device"),
    translatable("Read-only file system"),
)


def os_reason(error: OSError) -> str:
    """Python words these in English, whatever the locale."""
    return tr(error.strerror) if error.strerror in _COMMON_REASONS else str(error.strerror)


class SquadError(Exception):
    """Shown as a sentence, with no traceback. A run that already made progress exits 3 instead."""

    exit_status = 1


class UsageError(SquadError):
    """Bad usage, settings or input. Nothing was written."""

    exit_status = 2


class StoreError(SquadError):
    """A file in the data folder is damaged, too new or in use."""


class BoardError(SquadError):
    """The board refused us or cannot be reached, and trying again now would not help."""


class ModelUnavailable(SquadError):
    """No configured model can answer any more in this run: key, name, quota or attempts."""


class BudgetSpent(SquadError):
    """The run has made as many requests as the user allowed."""

    exit_status = 3


class Aborted(SquadError):
    """A person stopped the run at a checkpoint."""

    exit_status = 3


class BadReply(SquadError):
    """This prompt keeps getting an empty, blocked or malformed reply. Other prompts may work."""


class TooLarge(BadReply):
    """The reply was cut off or garbled, or the prompt overflowed the context: ask for less at once."""


class PromptTooLong(TooLarge):
    """Asking for a shorter reply will not help: the prompt itself must shrink."""


class Interrupted(BaseException):
    """The run's clock was stopped. Like KeyboardInterrupt, it passes through `except Exception`."""
