"""Turns --area, --iteration and --field into fields, and proves that the project would accept them."""

import difflib

from backlog_squad.backlog.item import ItemType
from backlog_squad.boards.azure import wire
from backlog_squad.boards.azure.process import AREA, ITERATION, Process, WorkItemType
from backlog_squad.boards.azure.transport import Refusal
from backlog_squad.core.errors import BoardError, SquadError, UsageError
from backlog_squad.core.messages import tr, translatable
from backlog_squad.core.text import printable, shorten
from backlog_squad.formats.board import Placement

_OPTIONS = {AREA: "--area", ITERATION: "--iteration"}
_NOT_FOR_FIELD = {
    "system.areapath": translatable("Use --area."),
    "system.iterationpath": translatable("Use --iteration."),
    "system.tags": translatable("Use --tag."),
    "system.parent": translatable("Use --parent."),
    "system.title": translatable("The squad writes it."),
    "system.description": translatable("The squad writes it."),
}


def placed_fields(process: Process, type_: WorkItemType, placement: Placement) -> dict[str, str]:
    """By reference name, in the project's own spelling."""
    fields = {
        type_.fields[name.lower()].reference_name: value
        for name, value in placement.fields.items()
        if name.lower() in type_.fields
    }
    for reference, typed in ((AREA, placement.area), (ITERATION, placement.iteration)):
        if typed:
            fields[reference] = project_path(process, reference, typed)
    return fields


def project_path(process: Process, reference: str, typed: str) -> str:
    """An area or an iteration as the project spells it."""
    return _path(typed, process.paths(reference), _OPTIONS[reference])


def check_fields(process: Process, placement: Placement) -> None:
    known = {name: field for type_ in process.types.values() for name, field in type_.fields.items()}
    for name in placement.fields:
        if instead := _NOT_FOR_FIELD.get(name.lower()):
            raise UsageError(tr("--field cannot set {name}. {instead}", name=name, instead=tr(instead)))
        if name.lower() not in known:
            spellings = {key: field.reference_name for key, field in known.items()}
            spellings |= {field.name.lower(): field.reference_name for field in known.values()}
            types = ", ".join(type_.name for type_ in process.types.values())
            advice = _nearest(name, spellings) or tr("Give the field's reference name, such as Custom.Team.")
            raise UsageError(
                printable(
                    tr(
                        "--field {name}: none of {types} has such a field. {advice}",
                        name=name,
                        types=types,
                        advice=advice,
                    )
                )
            )


def check_parent(process: Process, parent_id: int, parent: wire.WorkItem | None) -> None:
    if not parent or not process.holds(parent):
        raise UsageError(
            tr(
                "--parent {parent_id}: this project has no such work item. Give the number of an Epic.",
                parent_id=parent_id,
            )
        )
    name = parent.text("System.WorkItemType")
    if name in (process.types[ItemType.STORY].name, process.types[ItemType.TASK].name):
        raise UsageError(
            tr(
                "--parent {parent_id} is a {name}, which is below the {types_name} level. Give the "
                "number of an Epic.",
                parent_id=parent_id,
                name=name,
                types_name=process.types[ItemType.FEATURE].name,
            )
        )


def explain_refusal(
    refusal: Refusal, type_: WorkItemType, placement: Placement, sent: set[str]
) -> SquadError:
    """Why a trial create was refused, and the option that mends it. `sent` holds the fields it had.

    A missing permission is raised at once, since it holds for every type.
    """
    said = tr(
        "Azure DevOps would not create a {name}: {message}",
        name=type_.name,
        message=refusal.complaint.message,
    )
    if refusal.status == 403:
        raise BoardError(
            tr(
                '{said} The token\'s owner needs "Edit work items in this node" on the area; or '
                "choose another with --area.",
                said=said,
            )
        )
    blamed = {name.lower() for name in refusal.complaint.fields}
    given = {name.lower(): value for name, value in placement.fields.items()}
    wrong = [
        field
        for name, field in type_.fields.items()
        if name in given and (name in blamed or not _allows(field, given[name]))
    ]
    if wrong:
        return UsageError(tr("{said} Correct {wrong}.", said=said, wrong=", ".join(map(_option, wrong))))
    missing = [
        field
        for name, field in type_.fields.items()
        if field.reference_name not in sent and (name in blamed or _needs_value(field))
    ]
    if missing:
        names = ", ".join(f'"{printable(field.name)}"' for field in missing)
        return BoardError(
            tr(
                "{said} This project requires {names}. Add {missing}.",
                said=said,
                names=names,
                missing=" ".join(map(_option, missing)),
            )
        )
    return BoardError(
        tr("{said} If a rule of the project needs a value, pass it as --field Ref.Name=value.", said=said)
    )


def _needs_value(field: wire.TypeField) -> bool:
    """System fields are listed as required even where the server fills them."""
    system = field.reference_name.startswith("System.")
    return field.always_required and field.default_value is None and not system


def _allows(field: wire.TypeField, value: str) -> bool:
    return not field.allowed_values or value.lower() in (str(one).lower() for one in field.allowed_values)


def _option(field: wire.TypeField) -> str:
    choices = shorten(", ".join(map(str, field.allowed_values or ())), 200)
    return printable(
        f"--field {field.reference_name}=value"
        + (" " + tr("(one of: {choices})", choices=choices) if choices else "")
    )


def _path(typed: str, paths: list[str], option: str) -> str:
    """Takes either slash, any case, and a path with or without the project at its start."""
    spellings = {path.lower(): path for path in paths}
    names = [name.strip() for name in typed.lower().replace("/", "\\").split("\\") if name.strip()]
    project = paths[0].lower()
    candidates = [names, [project, *names]]
    if names[:2] == [project, option.removeprefix("--")]:  # As `az boards area` prints it.
        candidates.append([project, *names[2:]])
    for candidate in candidates:
        if path := spellings.get("\\".join(candidate)):
            return path
    # A shell drops the backslashes of an unquoted path, which leaves it close to the right one.
    spellings |= {path.lower().partition("\\")[2]: path for path in paths[1:]}
    advice = _nearest(typed, spellings) or tr("It has: {paths}", paths=shorten(", ".join(paths), 300))
    raise UsageError(
        printable(
            tr(
                '{option} "{typed}": the project has no such path. {advice}',
                option=option,
                typed=typed,
                advice=advice,
            )
        )
    )


def _nearest(typed: str, spellings: dict[str, str]) -> str:
    close = difflib.get_close_matches(typed.lower(), spellings, n=1)
    return tr('Did you mean "{spellings}"?', spellings=spellings[close[0]]) if close else ""
