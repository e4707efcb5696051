"""Settings, and the model and the board that they describe."""

import io
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from dotenv.parser import parse_stream
from platformdirs import user_data_path
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError

from backlog_squad import certificates
from backlog_squad.boards.board import Board
from backlog_squad.core.clock import Clock
from backlog_squad.core.errors import UsageError, os_reason
from backlog_squad.core.events import Listener, ignore
from backlog_squad.core.messages import supported, tr
from backlog_squad.formats.versioned import explain
from backlog_squad.intake.encoding import decoded
from backlog_squad.llm import sign_in
from backlog_squad.llm.access import SETTING_NAMES, Access
from backlog_squad.llm.names import ModelName, parse_model
from backlog_squad.llm.traffic import Limits, Traffic
from backlog_squad.wiring import DEFAULT_MODEL, OUTLINE, model_named

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

Level = Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)]
Language = Annotated[Literal["en", "pt", "es"], BeforeValidator(supported)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
UserPath = Annotated[Path, BeforeValidator(os.path.expanduser)]
Dollars = Annotated[float, Field(ge=0, le=10_000)]

# Azure Pipelines leaves $(NAME) as it is when no such variable exists.
_UNEXPANDED = re.compile(r"\$\([\w.-]+\)")
_SHORTEST_SECRET = 8


class Settings(BaseModel):
    """Each field is the setting of the same name in capitals. docs/reference.md describes them."""

    model_config = ConfigDict(frozen=True, alias_generator=str.upper, validate_by_name=True)

    azure_org: str | None = None
    azure_project: str | None = None
    azure_pat: SecretStr | None = None
    azure_token: SecretStr | None = None
    azure_timeout: Seconds = Field(90, gt=0)
    azure_settle_seconds: Seconds = 2
    tf_build: str | None = None

    llm_model: str | None = None
    llm_base_url: str | None = Field(None, repr=False)
    llm_fallback_model: str | None = None
    llm_fallback_after: int = Field(3, ge=1)
    llm_second_model: str | None = None
    llm_rpm: int = Field(10, ge=0, le=100_000)
    llm_tpm: int = Field(0, ge=0)
    llm_parallel: int | None = Field(None, ge=1, le=32)
    llm_max_retries: int = Field(8, ge=0)
    llm_retry_base_delay: Seconds = 15
    llm_retry_max_delay: Seconds = 120
    llm_timeout: Seconds = Field(600, gt=0)
    llm_input_price: Dollars | None = None
    llm_output_price: Dollars | None = None
    providers: dict[str, str] = Field(default_factory=dict, repr=False)
    """Keys and addresses, by the names in `llm.access.SETTING_NAMES`, and what `cli:claude` signs in with."""

    ssl_cert_file: UserPath | None = None
    requests_ca_bundle: UserPath | None = None

    log_level: Level = "INFO"
    backlog_squad_lang: Language | None = None
    backlog_squad_home: UserPath | None = None
    backlog_squad_flow: str | None = None
    backlog_squad_port: int = Field(8765, ge=0, le=65_535)
    backlog_squad_passphrase: SecretStr | None = None
    backlog_squad_passphrase_file: UserPath | None = None
    backlog_squad_audit_level: Level = "INFO"
    backlog_squad_audit_max_bytes: int = Field(5_000_000, ge=1024)
    backlog_squad_audit_backups: int = Field(3, ge=1, le=100)

    @classmethod
    def load(cls) -> Self:
        """From the environment, then from ./.env. An empty setting counts as unset."""
        names = {*map(str.upper, cls.model_fields), *SETTING_NAMES}
        dotenv = {name: text for name, text in _dotenv(names).items() if name not in sign_in.ENVIRONMENT_ONLY}
        given: dict[str, str] = {}
        for source in (dotenv, os.environ):
            given |= {name: text for name in source if (text := _unquoted(source[name] or ""))}
        claude = sign_in.claude_variables(given)
        values = claude | {name: given[name] for name in names if name in given}
        if unmapped := sorted(name for name, text in values.items() if _UNEXPANDED.fullmatch(text)):
            raise UsageError(
                tr(
                    "{unmapped} holds a $(...) that the pipeline did not replace. Define it.",
                    unmapped=", ".join(unmapped),
                )
            )
        providers = claude | {name: values[name] for name in SETTING_NAMES if name in values}
        try:
            return cls.model_validate({**values, "PROVIDERS": providers})
        except ValidationError as error:
            raise UsageError(
                tr(
                    "Bad setting {explain}. Correct it in the environment or in .env.",
                    explain=explain(error, translated=True),
                )
            ) from None

    @property
    def home(self) -> Path:
        return (self.backlog_squad_home or user_data_path("backlog-squad", False)).absolute()

    @property
    def model(self) -> ModelName | None:
        default = DEFAULT_MODEL if "GEMINI_API_KEY" in self.providers else None
        return self._model("LLM_MODEL", self.llm_model or default)

    @property
    def fallback(self) -> ModelName | None:
        model = self._model("LLM_FALLBACK_MODEL", self.llm_fallback_model)
        if model == OUTLINE:
            raise UsageError(
                tr("LLM_FALLBACK_MODEL must be a language model: an outline would hide the failure.")
            )
        return model

    @property
    def second_model(self) -> ModelName | None:
        return self._model("LLM_SECOND_MODEL", self.llm_second_model)

    @property
    def limits(self) -> Limits:
        return Limits(
            rpm=self.llm_rpm,
            tpm=self.llm_tpm,
            attempts=max(self.llm_max_retries, 1),
            base_delay=self.llm_retry_base_delay,
            max_delay=self.llm_retry_max_delay,
            fallback_after=self.llm_fallback_after,
        )

    @property
    def price(self) -> tuple[float, float] | None:
        if self.llm_input_price is not None and self.llm_output_price is not None:
            return self.llm_input_price, self.llm_output_price
        if self.llm_input_price is not None or self.llm_output_price is not None:
            raise UsageError(tr("Set both LLM_INPUT_PRICE and LLM_OUTPUT_PRICE, or neither."))
        return None

    @cached_property
    def passphrase(self) -> str | None:
        path = self.backlog_squad_passphrase_file
        if not path:
            return _plain(self.backlog_squad_passphrase)
        if self.backlog_squad_passphrase:
            raise UsageError(tr("Set BACKLOG_SQUAD_PASSPHRASE or BACKLOG_SQUAD_PASSPHRASE_FILE, not both."))
        if passphrase := _read(path).strip():
            return passphrase
        raise UsageError(tr("BACKLOG_SQUAD_PASSPHRASE_FILE names {path}, which is empty.", path=path))

    def access_for(self, model: ModelName, base_url: str | None = None) -> Access:
        if model != OUTLINE:
            _trust_certificates(self)
        access = Access(self.providers, self.llm_base_url, self.llm_timeout)
        if base_url:
            return replace(access, base_url=base_url)
        return access.for_model(model, self.model or parse_model(DEFAULT_MODEL))

    def scrub(self, text: str) -> str:
        secrets = {
            "AZURE_PAT": _plain(self.azure_pat),
            "AZURE_TOKEN": _plain(self.azure_token),
            "BACKLOG_SQUAD_PASSPHRASE": self.passphrase,
        }
        for name, secret in secrets.items():
            if secret and len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, f"[{name}]")
        return Access(self.providers).scrub(text)

    def _model(self, setting: str, text: str | None) -> ModelName | None:
        try:
            return model_named(text) if text else None
        except UsageError as error:
            raise UsageError(self.scrub(f"{setting}: {error}")) from None


def create_llm(
    settings: Settings | None = None,
    models: Sequence[ModelName] = (),
    traffic: Traffic | None = None,
    *,
    step: str = "",
    agent: str = "",
    base_url: str | None = None,
) -> "BaseChatModel":
    """The throttled model: rate limit, backoff and fallback. Models that share `traffic` share the limit."""
    from backlog_squad.drafting.outline import OutlineModel
    from backlog_squad.llm.throttle import throttled

    chosen = settings or Settings.load()
    models = models or [chosen.model or parse_model(DEFAULT_MODEL), *filter(None, [chosen.fallback])]
    traffic = traffic or Traffic(chosen.limits, Clock(), ignore)
    return throttled(
        models,
        lambda model: chosen.access_for(model, base_url),
        traffic,
        step=step,
        agent=agent,
        built_in={OUTLINE: OutlineModel()},
    )


def create_board(settings: Settings, local: bool, clock: Clock, listener: Listener) -> Board:
    """Makes no request: the first use of the board proves the credentials."""
    given = {
        "AZURE_ORG": settings.azure_org,
        "AZURE_PROJECT": settings.azure_project,
        tr("AZURE_PAT (or AZURE_TOKEN)"): settings.azure_pat or settings.azure_token,
    }
    if local or not (any(given.values()) or settings.tf_build):
        from backlog_squad.boards.local import LocalBoard

        return LocalBoard(settings.home / "board.sqlite3")
    if missing := [name for name, value in given.items() if not value]:
        mapping = (" " + tr("In Azure Pipelines, map secrets under `env:`.")) if settings.tf_build else ""
        raise UsageError(
            tr(
                "Set {missing} for Azure DevOps, or pass --local for the local board.{mapping}",
                missing=f" {tr('and')} ".join(missing),
                mapping=mapping,
            )
        )
    from backlog_squad.boards.azure.board import AzureBoard

    _trust_certificates(settings)
    return AzureBoard(
        settings.azure_org or "",
        settings.azure_project or "",
        pat=_plain(settings.azure_pat),
        token=_plain(settings.azure_token),
        clock=clock,
        listener=listener,
        timeout=settings.azure_timeout,
        settle_seconds=settings.azure_settle_seconds,
    )


def _trust_certificates(settings: Settings) -> None:
    """Done on the way to the network, so that a local run neither waits for it nor fails on a stale path."""
    certificates.trust(SSL_CERT_FILE=settings.ssl_cert_file, REQUESTS_CA_BUNDLE=settings.requests_ca_bundle)


def _dotenv(names: set[str]) -> dict[str, str | None]:
    """Other programs may share the file, so a broken line is an error only if it names our setting."""
    path = Path(".env")
    lines = list(parse_stream(io.StringIO(_read(path) if path.is_file() else "")))
    for line in lines:
        words = re.findall(r"\w+", line.original.string)
        if line.error and (name := next((word for word in words if word in names), None)):
            raise UsageError(
                tr("The {name} line of .env cannot be read. Write it as {name}=value.", name=name)
            )
    return {line.key: line.value for line in lines if line.key}


def _read(path: Path) -> str:
    """Decoded here and not by python-dotenv, because PowerShell saves a .env as UTF-16."""
    try:
        text = decoded(path.read_bytes())
    except OSError as error:
        raise UsageError(tr("Cannot read {path}: {why}.", path=path, why=os_reason(error))) from error
    if text is None:
        raise UsageError(tr("{path} is not text. Save it as UTF-8.", path=path))
    return text


def _unquoted(value: str) -> str:
    """`docker run --env-file` passes on the quotes that a .env file may have."""
    value = value.strip()
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value


def _plain(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
