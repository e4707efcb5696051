"""The footer that lists a screen's keys."""

from textual.app import ComposeResult
from textual.widgets import Footer

from backlog_squad.core.messages import tr


class Keys(Footer):
    """Bindings are declared on import, so their descriptions are translated here, as they are shown."""

    def compose(self) -> ComposeResult:
        for key in super().compose():
            if hasattr(key, "description"):
                key.description = tr(key.description)
            yield key
