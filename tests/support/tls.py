"""A company's own certificate authority, and HTTPS on loopback in front of any stand-in."""

import hashlib
import ipaddress
import select
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import truststore
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


class Authority:
    """`file` holds its certificate, and `store` is a folder laid out as OpenSSL's system store is."""

    def __init__(self, folder, name="contoso root"):
        self.store = folder / name
        self.store.mkdir()
        self._key, self._name = ec.generate_private_key(ec.SECP256R1()), _name(name)
        signs = x509.KeyUsage(*[False] * 5, True, True, False, False)
        root = self._sign(self._name, self._key, x509.BasicConstraints(True, None), signs)
        self.pem, self.der = root.public_bytes(Encoding.PEM), root.public_bytes(Encoding.DER)
        subject_hash = hashlib.sha1(self._name.public_bytes()[2:]).digest()[3::-1].hex()
        self.file = self.store / f"{subject_hash}.0"
        self.file.write_bytes(self.pem)

    @contextmanager
    def https(self, url):
        """A server that passes everything on to `url`. It has its own `url`, and counts `connections`."""
        target = urlsplit(url)
        with ThreadingTCPServer(("127.0.0.1", 0), _Relay) as server:
            server.daemon_threads, server.connections = True, 0
            server.context, server.target = self._server_context(), (target.hostname, target.port)
            server.url = f"https://127.0.0.1:{server.server_address[1]}{target.path}"
            threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
            try:
                yield server
            finally:
                server.shutdown()

    def _server_context(self):
        key = ec.generate_private_key(ec.SECP256R1())
        address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
        chain = self.store.with_suffix(".server")
        chain.write_bytes(
            key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
            + self._sign(_name("server"), key, address).public_bytes(Encoding.PEM)
        )
        # An earlier run in this process leaves truststore's context in place, which is for clients only.
        truststore.extract_from_ssl()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(chain)
        return context

    def _sign(self, subject, key, *extensions):
        now, day = datetime.now(UTC), timedelta(days=1)
        builder = x509.CertificateBuilder(
            self._name, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=True)
        for identifier in (
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        ):
            builder = builder.add_extension(identifier, critical=False)
        return builder.sign(self._key, hashes.SHA256())


class _Relay(BaseRequestHandler):
    def handle(self):
        self.server.connections += 1
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with (
            suppress(OSError),
            self.server.context.wrap_socket(self.request, server_side=True) as client,
            socket.create_connection(self.server.target) as behind,
        ):
            behind.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            other = {client: behind, behind: client}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


def _name(text):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])
