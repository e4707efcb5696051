"""Encrypts stored prompts and outputs when the user has set a passphrase."""

import base64
import os
import unicodedata
from typing import TYPE_CHECKING

from backlog_squad.core.errors import UsageError
from backlog_squad.core.extras import require_extra
from backlog_squad.core.messages import tr

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


class Cipher:
    """Fernet, with a key from scrypt. Each text is stored with its salt; no salt means plain text."""

    def __init__(self, passphrase: str | None) -> None:
        if passphrase:
            require_extra("encryption", "cryptography")
        self._passphrase = passphrase
        self.salt = os.urandom(16) if passphrase else None
        self._keys: dict[bytes, Fernet] = {}

    def seal(self, text: str) -> bytes:
        content = text.encode(errors="replace")
        return self._key(self.salt).encrypt(content) if self.salt else content

    def open(self, content: bytes, salt: bytes | None) -> str:
        if not salt:
            return content.decode(errors="replace")
        key = self._key(salt)
        from cryptography.fernet import InvalidToken

        try:
            return key.decrypt(content).decode()
        except InvalidToken:
            raise UsageError(
                tr(
                    "The passphrase does not open this run. Set BACKLOG_SQUAD_PASSPHRASE to the one "
                    "it was made with."
                )
            ) from None

    def _key(self, salt: bytes) -> "Fernet":
        if not self._passphrase:
            raise UsageError(
                tr(
                    "This run's prompts and outputs are encrypted. Set BACKLOG_SQUAD_PASSPHRASE or "
                    "BACKLOG_SQUAD_PASSPHRASE_FILE to read them."
                )
            )
        if salt not in self._keys:
            from cryptography.fernet import Fernet
            from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

            # One system types "ç" as one character and another as two.
            typed = unicodedata.normalize("NFC", self._passphrase).encode(errors="surrogatepass")
            key = Scrypt(salt=salt, length=32, n=2**17, r=8, p=1).derive(typed)
            self._keys[salt] = Fernet(base64.urlsafe_b64encode(key))
        return self._keys[salt]
