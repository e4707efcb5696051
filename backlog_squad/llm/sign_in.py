"""The variables that the claude program signs in with, and which of them are secret."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

ENVIRONMENT_ONLY = ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE")
"""These files can name a command to run, so a .env that came with a repository may not choose them."""

_ALWAYS = r"CLAUDE_CODE_OAUTH_TOKEN|ANTHROPIC_(?!ADMIN_|BEDROCK_|VERTEX_|FOUNDRY_)\w+"
# What each cloud's own library reads. AZURE_PAT and AZURE_TOKEN are the board's, and never pass.
_CLOUDS = {
    "BEDROCK": r"AWS_\w+",
    "VERTEX": r"CLOUD_ML_REGION|VERTEX_REGION_CLAUDE_\w+|GOOGLE_APPLICATION_CREDENTIALS"
    r"|GOOGLE_CLOUD_(QUOTA_)?PROJECT|GCLOUD_PROJECT|CLOUDSDK_CONFIG",
    "FOUNDRY": r"AZURE_(TENANT_ID|CLIENT_\w+|FEDERATED_TOKEN_FILE|AUTHORITY_HOST)",
}
_ON = ("1", "true", "yes", "on")
_SECRET = re.compile(r"\w+_(KEY|KEY_ID|TOKEN|TOKEN_BEDROCK|SECRET|PASSWORD)")
_PATH = re.compile(r"\w+_(FILE|PATH|CREDENTIALS|BUNDLE)|CLOUDSDK_CONFIG")


def claude_variables(values: Mapping[str, str]) -> dict[str, str]:
    """Those of `values` that claude may have: a cloud's only when its switch is on."""
    wanted = [_ALWAYS]
    for cloud, own in _CLOUDS.items():
        if values.get(switch := f"CLAUDE_CODE_USE_{cloud}", "").lower() in _ON:
            wanted += [switch, f"CLAUDE_CODE_SKIP_{cloud}_AUTH", rf"ANTHROPIC_{cloud}_\w+", own]
    return {
        name: _absolute(value) if _PATH.fullmatch(name) else value
        for name, value in values.items()
        if value and re.fullmatch("|".join(wanted), name)
    }


def _absolute(path: str) -> str:
    """The program starts in an empty folder, where a relative path would lead nowhere."""
    return str(Path(os.path.expanduser(path)).absolute())  # noqa: PTH111 - Path's own raises on ~typo


def secrets_in(values: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each secret with its variable's name. A gateway's headers often carry a key."""
    for name, value in values.items():
        if _SECRET.fullmatch(name):
            yield name, value.strip()
        elif name == "ANTHROPIC_CUSTOM_HEADERS":
            for header in value.splitlines():
                yield name, re.sub(r"^[^:]*:\s*((?i:Bearer|Basic)\s+)?", "", header).strip()
