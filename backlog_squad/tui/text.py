"""The one way that other people's text reaches a widget."""

from rich.text import Text

from backlog_squad.core.text import printable


def plain(text: str, style: str = "") -> Text:
    """Textual reads a bare string as markup, in which brackets can restyle the screen or run an action."""
    return Text(printable(text), style)
