"""Starts a program with only the variables that it needs, and words its failures."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from backlog_squad import certificates
from backlog_squad.core.errors import os_reason
from backlog_squad.core.messages import tr, translatable
from backlog_squad.llm.failures import ANOTHER_MODEL, Failure, Kind, quote
from backlog_squad.llm.programs import process
from backlog_squad.llm.programs.dialects import Dialect

# A list of what may pass, because no list of what may not could name every secret.
_INHERITED = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LC_(ALL|CTYPE)|TZ|TMPDIR|XDG_[A-Z]+_(HOME|DIR)|DBUS_SESSION_BUS_ADDRESS"
    r"|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS"
    r"|SYSTEMROOT|COMSPEC|PATHEXT|TEMP|TMP|USERPROFILE|(LOCAL)?APPDATA|PROGRAM(DATA|FILES)",
    re.IGNORECASE,
)
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_STACK_FRAME = re.compile(r"^[ \t]+at .*$", re.MULTILINE)

# Programs report errors as prose. The first pattern that matches decides.
_DIAGNOSES = (
    (
        r"IneligibleTier|UNSUPPORTED_CLIENT",
        Kind.DEAD,
        translatable("{program} refused the account that it is signed in to. {sign_in}"),
    ),
    (
        r"self.signed cert|unable to (get local issuer|verify the first) cert|invalid peer certificate"
        r"|certificate.(verify.failed|verification failed|has expired|signed by unknown)",
        Kind.DEAD,
        translatable("{program} refused its server's certificate ({said}). {trust_it}"),
    ),
    (
        r"could not load (the default )?credentials|security token.{0,40}(invalid|expired)|invalid_grant"
        r"|ChainedTokenCredential|SSO session.{0,60}(invalid|expired)",
        Kind.DEAD,
        translatable("{program} has no cloud credentials that work ({said}). Renew them, or {another}."),
    ),
    (
        r"unknown (option|argument|flag|feature)|unexpected argument",
        Kind.DEAD,
        translatable("{program} does not know a flag that it was given ({said}). Update it, or {another}."),
    ),
    (
        r"/login|not logged in|invalid api key|api key not valid|auth method|unauthorized|error: 401",
        Kind.DEAD,
        translatable("{program} is not signed in, or its key was refused. {sign_in}"),
    ),
    (
        r"usage limit|hit your .{0,20}limit|daily quota|credit balance|insufficient_quota",
        Kind.DEAD,
        translatable("{name} has used up its allowance ({said}). Run the same command later, or {another}."),
    ),
    (
        r"model.{0,80}(not found|not exist|not supported)|entity was not found",
        Kind.DEAD,
        translatable("{program} does not have that model ({said}). Check the name in LLM_MODEL."),
    ),
    (
        r"prompt is too long|context[ _](length|window)|exceeds the maximum|output token maximum",
        Kind.TOO_LARGE,
        translatable("The request is too large for {name} ({said})."),
    ),
    (
        r"\b429\b|rate.?limit|RESOURCE_EXHAUSTED",
        Kind.RATE_LIMITED,
        translatable("{name} is over its rate limit ({said})."),
    ),
)


def launch(
    dialect: Dialect, arguments: Sequence[str], stdin: str, on_text: Callable[[str], None]
) -> process.Exit:
    """Raises Failure, or TimeoutError once the program and all that it started have been ended."""
    name, access = dialect.name, dialect.access
    path = shutil.which(name.program)
    if path is None:
        raise Failure(
            Kind.DEAD,
            tr(
                "{program} is no longer on PATH. Install it, or {another}.",
                program=name.program,
                another=tr(ANOTHER_MODEL),
            ),
        )
    command = [str(Path(path).absolute()), *arguments]
    try:
        return process.run(
            command, _environment(dialect), stdin=stdin, timeout=access.timeout, on_text=on_text
        )
    except TimeoutError:
        raise
    except process.Flood:
        raise Failure(Kind.BAD_REPLY, tr("{name} wrote without end and was stopped.", name=name)) from None
    except OSError as error:
        raise Failure(
            Kind.DEAD,
            tr(
                "{path} could not be started ({why}). Install it again, or {another}.",
                path=path,
                why=os_reason(error),
                another=tr(ANOTHER_MODEL),
            ),
        ) from None


def diagnose(dialect: Dialect, ended: process.Exit) -> Failure:
    """Why a run gave no answer."""
    name = dialect.name
    text = dialect.error or _STACK_FRAME.sub("", _ESCAPES.sub("", ended.errors))
    lines = [line for line in text.splitlines() if line.strip()]
    for pattern, kind, sentence in _DIAGNOSES:
        if line := next((line for line in lines if re.search(pattern, line, re.IGNORECASE)), ""):
            sentence = tr(
                sentence,
                name=name,
                program=name.program,
                said=quote(line, dialect.access),
                another=tr(ANOTHER_MODEL),
                trust_it=tr(certificates.REMEDY),
                sign_in=tr(dialect.SIGN_IN),
            )
            return Failure(kind, sentence, remedy=tr("Lower LLM_RPM, or try again later."))
    said = quote(" ".join(lines[-2:]), dialect.access) or tr("it gave no reason")
    return Failure(
        Kind.TRANSIENT,
        tr(
            "{name} ended with status {status} and no answer ({said}).",
            name=name,
            status=ended.status,
            said=said,
        ),
        remedy=tr(
            "Check that `{program}` works by itself, or {another}.",
            program=name.program,
            another=tr(ANOTHER_MODEL),
        ),
    )


def _environment(dialect: Dialect) -> dict[str, str]:
    inherited = {
        variable: value
        for variable, value in os.environ.items()
        if _INHERITED.fullmatch(variable) or variable in dialect.INHERITED
    }
    own = {variable: value for variable, value in dialect.variables().items() if value}
    # Node reads a company's certificate authority from a variable of its own.
    if bundle := inherited.get("SSL_CERT_FILE"):
        inherited.setdefault("NODE_EXTRA_CA_CERTS", bundle)
    return inherited | own | {"NO_COLOR": "1"}
