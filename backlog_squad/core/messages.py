"""Text for people. It is written in English, with its values as `{names}`."""


def tr(message: str, /, **values: object) -> str:
    return message.format(**values) if values else message


def tr_plural(one: str, several: str, n: int, /, **values: object) -> str:
    """`n` is also the value of `{n}`."""
    return (one if n == 1 else several).format(n=n, **values)


def translatable(message: str) -> str:
    """Marks a constant, which `tr` is given later."""
    return message
