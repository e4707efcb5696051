"""Which certificate authorities every HTTP client trusts, and what to say when a server's is refused.

Left alone, `requests` reads only REQUESTS_CA_BUNDLE, the model clients read only SSL_CERT_FILE, and either
file takes the place of the public authorities. `ssl` is imported late, since a local run has no use for it.
"""

import atexit
import os
import re
import tempfile
from functools import cache
from pathlib import Path

from backlog_squad.core.errors import UsageError, os_reason
from backlog_squad.core.messages import tr, translatable

REMEDY = translatable(
    "If your company issues its own certificates, set SSL_CERT_FILE to the file of its "
    "certificate authority, or add that to the system's store."
)
_PEM = re.compile(r"-----BEGIN (?:TRUSTED )?CERTIFICATE-----[^-]+-----END (?:TRUSTED )?CERTIFICATE-----")
_DER_START = b"\x30\x82"


def trust(**files: Path | None) -> None:
    """Make clients built from now on trust the system's store and these files, named by their settings."""
    import truststore

    truststore.inject_into_ssl()
    if named := tuple((setting, path.absolute()) for setting, path in files.items() if path):
        os.environ["SSL_CERT_FILE"] = os.environ["REQUESTS_CA_BUNDLE"] = _bundle(named)


def why_refused(error: BaseException | None) -> str:
    """Why a server's certificate was refused, or nothing if that is not what went wrong."""
    import ssl

    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            return str(getattr(error, "verify_message", None) or error).rstrip(".")
        error = error.__cause__ or error.__context__
    return ""


@cache
def _bundle(named: tuple[tuple[str, Path], ...]) -> str:
    """The path of one file with the usual authorities and the named ones."""
    import ssl

    import certifi

    usual = [Path(certifi.where()), Path(ssl.get_default_verify_paths().openssl_cafile)]
    found = [each for path in usual if path.is_file() for each in _certificates_in(path)]
    found += [each for setting, path in named for each in _checked(setting, path)]
    return _saved("\n".join(dict.fromkeys(found)))


def _checked(setting: str, path: Path) -> list[str]:
    import ssl

    try:
        files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
        found = [each for file in files for each in _certificates_in(file)]
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(_saved("\n".join(found)))
    except ssl.SSLError:
        raise UsageError(
            tr(
                "{setting} names {path}, which holds no certificate, or a damaged one. Export your "
                "certificate authority's certificate again, as PEM (Base-64).",
                setting=setting,
                path=path,
            )
        ) from None
    except OSError as error:
        raise UsageError(
            tr(
                "{setting} names {path}, which cannot be read ({why}). Correct it, or unset it.",
                setting=setting,
                path=path,
                why=os_reason(error),
            )
        ) from None
    return found


def _certificates_in(path: Path) -> list[str]:
    """As PEM. Windows exports DER unless told otherwise, and PowerShell saves text as UTF-16."""
    import ssl

    content = path.read_bytes()
    if content.startswith(_DER_START):
        return [ssl.DER_cert_to_PEM_cert(content).strip()]
    return _PEM.findall(content.translate(None, b"\0\r").decode("ascii", errors="ignore"))


@cache
def _saved(text: str) -> str:
    descriptor, name = tempfile.mkstemp(".pem", "backlog-squad-")
    atexit.register(Path(name).unlink, missing_ok=True)
    with os.fdopen(descriptor, "w", encoding="ascii") as file:
        file.write(f"{text}\n")
    return name
