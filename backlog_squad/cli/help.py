"""The pages of `--help`, and what is said of a mistyped command, in a person's words and language."""

from collections.abc import Iterator
from inspect import cleandoc
from itertools import groupby
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import shorten


class _Page:
    """Typer keeps the types of its contexts, parameters and formatters private."""

    help: str | None
    get_params: Any

    def parse_args(self, ctx: Any, args: list[str]) -> Any:
        try:
            return super().parse_args(ctx, args)  # type: ignore[misc]
        except typer.TyperException as error:
            advice = tr("See `{command} --help`.", command=ctx.command_path)
            raise UsageError(f"{_mistake(error, ctx)} {advice}") from None

    def format_usage(self, ctx: Any, formatter: Any) -> None:
        arguments = [_value_name(each, ctx) for each in self._parameters(ctx, "argument")]
        pieces = [tr("COMMAND"), "..."] if isinstance(self, TyperGroup) else arguments
        formatter.write_usage(ctx.command_path, " ".join([tr("[OPTIONS]"), *pieces]), tr("Usage: "))

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.format_usage(ctx, formatter)
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text("\n\n".join(map(tr, paragraphs(self.help))))
        for heading, rows in self._sections(ctx):
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def _sections(self, ctx: Any) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        commands = self.commands.items() if isinstance(self, TyperGroup) else ()
        for group, members in groupby(commands, lambda each: getattr(each[1], "rich_help_panel", None)):
            rows = [(name, tr(paragraphs(command.help)[0])) for name, command in members]
            yield tr(group) if group else tr("Commands"), rows
        yield tr("Arguments"), [(_value_name(a, ctx), _meaning(a)) for a in self._parameters(ctx, "argument")]
        yield tr("Options"), [(_flags(o, ctx), _meaning(o)) for o in self._parameters(ctx, "option")]

    def _parameters(self, ctx: Any, kind: str) -> list[Any]:
        return [each for each in self.get_params(ctx) if each.param_type_name == kind and not each.hidden]


class _Command(_Page, TyperCommand):
    pass


class _Group(_Page, TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.commands:
            raise UsageError(
                tr(
                    'There is no command "{typed}". Choose from: {names}.',
                    typed=shorten(args[0], 40),
                    names=", ".join(self.commands),
                )
            )
        return super().resolve_command(ctx, args)


def with_help_pages(app: typer.Typer) -> typer.Typer:
    app.info.cls = _Group
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        if group.typer_instance:
            with_help_pages(group.typer_instance)
    return app


def paragraphs(docstring: str | None) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in cleandoc(docstring or "").split("\n\n")]


def _mistake(error: Any, ctx: Any) -> str:
    """Typer's own wording cannot be translated."""
    if hasattr(error, "possibilities"):
        near = [tr('Did you mean "{close}"?', close=name) for name in (error.possibilities or ())[:1]]
        return " ".join([tr("No such option: {option}.", option=error.option_name), *near])
    if option := getattr(error, "option_name", None):
        if any(option in each.opts and each.is_flag for each in ctx.command.get_params(ctx)):
            return tr("{option} takes no value.", option=option)
        return tr("{option} needs a value.", option=option)
    if (parameter := getattr(error, "param", None)) is None:
        return tr("There are too many arguments.")
    name = _flags(parameter, ctx) if parameter.param_type_name == "option" else _value_name(parameter, ctx)
    if hasattr(error, "param_type"):
        return tr("Missing {name}.", name=name)
    if "|" in name:
        return tr("Invalid value for {name}.", name=name)
    from pydantic import ValidationError

    from backlog_squad.formats.versioned import explain

    cause = error.__cause__
    why = explain(cause, translated=True) if isinstance(cause, ValidationError) else error.message
    return tr("Invalid value for {name}: {why}.", name=name, why=why.removesuffix("."))


def _flags(option: Any, ctx: Any) -> str:
    names = ", ".join(sorted([*option.opts, *option.secondary_opts], key=len))
    return names if option.is_flag else f"{names} {_value_name(option, ctx)}"


def _value_name(parameter: Any, ctx: Any) -> str:
    choices = parameter.display_type(ctx).strip("<>")
    return str(parameter.metavar or (choices if "|" in choices else parameter.name.strip("_").upper()))


def _meaning(parameter: Any) -> str:
    text = tr(parameter.help) if parameter.help else ""
    if parameter.name == "help":
        return tr("Show this message and exit.")
    if parameter.default is not None and not isinstance(parameter.default, bool):
        return f"{text} {tr('By default, {value}.', value=parameter.default)}".strip()
    return text
