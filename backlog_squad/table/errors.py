"""Why the table said no. In every case nothing was changed."""

from backlog_squad.core.errors import UsageError


class TableError(UsageError):
    """The action breaks a rule of the table, or its input is wrong."""


class NotFound(TableError):
    """No such topic, agent, authorization, task or attachment."""


class OverLimit(TableError):
    """A text or file is too large, or too much has been asked without the person."""
