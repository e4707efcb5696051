"""Which files of a folder may be read for a model."""

import re
from pathlib import PurePath

_SECRET = re.compile(
    r"(?i)\.env(\..*)?|.*\.env|.*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|asc|tfstate|tfvars|publishsettings)"
    r"|id_(rsa|dsa|ecdsa|ed25519).*|(.*[._-])?(secrets?|credentials?|passwords?|senhas?)([._-].*)?|_netrc"
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY")


def is_private(path: PurePath) -> bool:
    """By name. `path` is relative to the folder, and whatever is hidden counts too."""
    return any(part.startswith(".") or _SECRET.fullmatch(part) for part in path.parts)


def holds_a_key(text: str) -> bool:
    return bool(_PRIVATE_KEY.search(text))
