"""Sorts what providers raise by what can be done about it, and words it for a person."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from urllib.parse import urlsplit

from backlog_squad import certificates
from backlog_squad.core.messages import tr, translatable
from backlog_squad.core.text import printable, shorten
from backlog_squad.llm.access import Access, provider_of
from backlog_squad.llm.names import ModelName

ANOTHER_MODEL = translatable("choose another model with LLM_MODEL")

_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (?:not valid|expired)", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|credits are depleted|spending cap", re.I)
_DAILY = re.compile(r"PerDay|per day")
_NOT_IN_TIER = re.compile(r"limit: 0(?![\d.]\d|\d)")
_OVERFLOW = re.compile(
    r"context[ _](?:length|size|window)|prompt is too long|exceeds the maximum number of tokens|token limit",
    re.I,
)
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt|Content Exists Risk")
_GARBLED = re.compile(r"error parsing tool call|tool_use_failed|failed to parse", re.I)
_NO_TOOLS = re.compile(
    r"does not support tools|tools are not supported|calling is not enabled|tool[ _]choice|--jinja", re.I
)
_NEEDS_RESPONSES = re.compile(r"tools with reasoning_effort|v1/responses|Responses API", re.I)
_LACKS_RESPONSES = re.compile(r"Resource not found|OperationNotSupported|Responses API|API version", re.I)
_RETRY_DELAY = re.compile(r'"retryDelay": "(\d+(?:\.\d+)?)s"')


class Kind(Enum):
    DEAD = auto()
    """No request to this model will work in this run."""
    RATE_LIMITED = auto()
    """Every request to this model should wait."""
    TRANSIENT = auto()
    """The server or the network failed, and may not next time."""
    BAD_REPLY = auto()
    """The model answered, with nothing we can use."""
    MALFORMED = auto()
    """The model set out to call a tool and garbled it, as it tends to when the call is long."""
    BLOCKED = auto()
    """A filter refused the prompt, and would refuse it again."""
    CUT_OFF = auto()
    """The reply does not fit."""
    TOO_LARGE = auto()
    """The prompt does not fit."""


class Failure(Exception):
    """One failed attempt. The text is whole sentences and holds no secret."""

    def __init__(
        self,
        kind: Kind,
        text: str,
        *,
        remedy: str = "",
        delay: float | None = None,
        instead: ModelName | None = None,
    ) -> None:
        super().__init__(text)
        self.kind = kind
        self.remedy = remedy
        """What to do if further attempts fail too."""
        self.delay = delay
        """Seconds that the server asked us to wait."""
        self.instead = instead
        """Another way to ask the same model, which the server may accept."""


@dataclass(frozen=True)
class ErrorReply:
    """An HTTP error, whichever client reported it."""

    status: int
    body: object
    headers: Mapping[str, str]


def classify(error: Exception, name: ModelName, access: Access) -> Failure:
    if isinstance(error, Failure):
        return error
    if reply := _error_reply_in(error):
        return classify_error_reply(reply, name, access)
    if reason := certificates.why_refused(error):
        refused = tr("The certificate of {netloc} was refused", netloc=urlsplit(access.url(name)).netloc)
        return Failure(Kind.DEAD, f"{refused} ({quote(reason, access)}). {tr(certificates.REMEDY)}")
    # Clients differ in their httpx package and in their wrappers, but not in these class names.
    ancestry = {kind.__name__ for cause in _causes(error) for kind in type(cause).__mro__}
    if ancestry & {"TimeoutException", "TimeoutError", "ReadTimeout"} and "ConnectTimeout" not in ancestry:
        return Failure(
            Kind.TRANSIENT,
            tr("{name} did not answer within {timeout:g} s.", name=name, timeout=access.timeout),
            remedy=tr("Try again later, raise LLM_TIMEOUT, or {another}.", another=tr(ANOTHER_MODEL)),
        )
    detail = quote(str(error) or type(error).__name__, access)
    if ancestry & {"TransportError", "OSError", "IncompleteStreamError"}:
        return Failure(
            Kind.TRANSIENT,
            tr(
                "The connection to {netloc} for {name} failed ({detail}).",
                netloc=urlsplit(access.url(name)).netloc,
                name=name,
                detail=detail,
            ),
            remedy=tr(
                "Check the network, any proxy, and {url_setting}.", url_setting=access.url_setting(name)
            ),
        )
    return Failure(
        Kind.BAD_REPLY, tr("{name} sent a reply that could not be read ({detail}).", name=name, detail=detail)
    )


def classify_error_reply(reply: ErrorReply, name: ModelName, access: Access) -> Failure:
    """The status decides before the text: a 429 that mentions a token limit is still a 429."""
    status, text = reply.status, json.dumps(reply.body, default=str)
    said = f"HTTP {status}: {quote(_message(reply.body), access)}"
    if status in (400, 404) and _wants_other_api(text, name, access):
        refused = tr("the Responses API") if access.uses_responses(name) else tr("chat completions")
        return Failure(
            Kind.DEAD,
            tr("The server for {name} refused {refused} ({said}).", name=name, refused=refused, said=said),
            instead=replace(name, other_api=True),
        )
    if reason := _why_dead(status, text, said, name, access):
        return Failure(Kind.DEAD, reason)
    if status == 413 or (status == 429 and "Request too large" in text):
        return Failure(
            Kind.TOO_LARGE, tr("The request is too large for {name} ({said}).", name=name, said=said)
        )
    if status == 429:
        return Failure(
            Kind.RATE_LIMITED,
            tr("{name} is over its rate limit (HTTP 429).", name=name),
            remedy=tr("Lower LLM_RPM, or try again later."),
            delay=_delay(text, reply.headers),
        )
    if _OVERFLOW.search(text):
        return Failure(
            Kind.TOO_LARGE, tr("The request is too large for {name} ({said}).", name=name, said=said)
        )
    if _FILTERED.search(text):
        return Failure(
            Kind.BLOCKED,
            tr("The provider's content filter blocked the prompt for {name} ({said}).", name=name, said=said),
        )
    if _GARBLED.search(text):
        return Failure(Kind.MALFORMED, tr("{name} sent a malformed reply ({said}).", name=name, said=said))
    if _NO_TOOLS.search(text) and not (name.via_json or name.program):
        return Failure(
            Kind.DEAD,
            tr("{name} cannot make tool calls ({said}).", name=name, said=said),
            instead=replace(name, via_json=True),
        )
    if status >= 500 or status in (408, 409, 499):
        return Failure(
            Kind.TRANSIENT,
            tr("{name} is unavailable ({said}).", name=name, said=said),
            remedy=tr("Try again later, or set LLM_FALLBACK_MODEL."),
            delay=_delay(text, reply.headers),
        )
    return Failure(
        Kind.DEAD,
        tr(
            "{name} refused the request ({said}). Mend that, or {another}.",
            name=name,
            said=said,
            another=tr(ANOTHER_MODEL),
        ),
    )


def quote(text: str, access: Access) -> str:
    """Someone else's words, fit to stand inside one of our sentences."""
    return shorten(access.scrub(printable(text)), 200).rstrip(".")


def _wants_other_api(text: str, name: ModelName, access: Access) -> bool:
    """A gateway may front a model that needs /responses, and an Azure region or gateway may lack it."""
    if name.other_api or name.via_json or name.provider not in ("openai", "azure_openai"):
        return False
    return bool((_LACKS_RESPONSES if access.uses_responses(name) else _NEEDS_RESPONSES).search(text))


def _why_dead(status: int, text: str, said: str, name: ModelName, access: Access) -> str:
    key_setting = provider_of(name).key_setting or access.url_setting(name)
    if status == 401 or (status == 400 and _BAD_KEY.search(text)):
        # The server's words are left out, because some quote part of the key.
        return tr(
            "The key for {name} was refused. Put a valid one in {key_setting}.",
            name=name,
            key_setting=key_setting,
        )
    if status < 400:
        return tr(
            "The server for {name} redirects elsewhere. Put its final address in {url_setting}.",
            name=name,
            url_setting=access.url_setting(name),
        )
    if status == 403:
        return tr(
            "Access to {name} was denied ({said}). Check {key_setting}, or {another}.",
            name=name,
            said=said,
            key_setting=key_setting,
            another=tr(ANOTHER_MODEL),
        )
    if status == 404 and name.provider == "ollama" and "page not found" not in text:
        return tr(
            "Ollama does not have {name}. Run `ollama pull {name}`, or {another}.",
            name=name.name,
            another=tr(ANOTHER_MODEL),
        )
    if status in (404, 410):
        address = (
            (" " + tr("and the address in {url_setting}", url_setting=access.url_setting(name)))
            if access.redirects(name)
            else ""
        )
        return tr(
            "{name} was not found, and may have been retired. Check the name in LLM_MODEL{address}.",
            name=name,
            address=address,
        )
    if status == 402 or (status < 500 and _NO_CREDIT.search(text)):
        return tr(
            "The account behind {key_setting} has no credit for {name}. Add some, or {another}.",
            key_setting=key_setting,
            name=name,
            another=tr(ANOTHER_MODEL),
        )
    # Gemini advises a short wait for both of these, and waiting helps with neither.
    if status == 429 and _NOT_IN_TIER.search(text):
        return tr(
            "The plan behind {key_setting} does not include {name}. Enable billing, or {another}.",
            key_setting=key_setting,
            name=name,
            another=tr(ANOTHER_MODEL),
        )
    if status == 429 and _DAILY.search(text):
        when = tr("after midnight Pacific time") if name.provider == "gemini" else tr("tomorrow")
        return tr(
            "The daily quota for {name} is spent. Run the same command {when}, or {another}.",
            name=name,
            when=when,
            another=tr(ANOTHER_MODEL),
        )
    return ""


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _error_reply_in(error: Exception) -> ErrorReply | None:
    # LangChain's wrappers lose the status or the body, so the client's own error comes first.
    for cause in reversed(list(_causes(error))):
        status = getattr(cause, "status_code", None) or getattr(cause, "code", None)
        if isinstance(status, int) and status >= 300:
            body = getattr(cause, "details", None) or getattr(cause, "body", None) or str(cause)
            return ErrorReply(status, body, getattr(getattr(cause, "response", None), "headers", {}))
    return None


def _message(body: object) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body)


def _delay(text: str, headers: Mapping[str, str]) -> float | None:
    if match := _RETRY_DELAY.search(text):
        return float(match[1]) + 1  # Gemini rounds down.
    header = headers.get("retry-after", "")
    return float(header) if re.fullmatch(r"\d+(?:\.\d+)?", header) else None
