"""The token: how it is sent, and how it is kept out of everything else."""

import base64

from requests import PreparedRequest
from requests.auth import AuthBase

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr


class Credentials(AuthBase):
    """Being the session's `auth`, and not just a header, stops requests from preferring ~/.netrc."""

    def __init__(self, pat: str | None, token: str | None) -> None:
        self.setting = "AZURE_TOKEN" if token else "AZURE_PAT"
        secret = (token or pat or "").strip()
        if not secret:
            raise UsageError(
                tr("Azure DevOps needs a token. Set AZURE_PAT, or AZURE_TOKEN for a bearer token.")
            )
        if not (secret.isascii() and secret.isprintable()) or " " in secret:
            raise UsageError(
                tr(
                    "{setting} has a space, a line break or an accent in it. Paste the token alone.",
                    setting=self.setting,
                )
            )
        sent = secret if token else base64.b64encode(f":{secret}".encode()).decode()
        self._header = f"{'Bearer' if token else 'Basic'} {sent}"
        self._secrets = (sent, secret)

    def __call__(self, request: PreparedRequest) -> PreparedRequest:
        request.headers["Authorization"] = self._header
        return request

    def scrub(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    @property
    def remedy(self) -> str:
        if self.setting == "AZURE_TOKEN":
            return tr(
                "Bearer tokens last about an hour: get a new one, for an account that can edit work items."
            )
        return tr(
            "Check that it has not expired, belongs to this organization and has the scope Work "
            "Items (Read & write). New ones are made under User settings > Personal access "
            "tokens."
        )
