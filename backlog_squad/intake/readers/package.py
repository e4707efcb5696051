"""The parts inside a Word file. Only those that are asked for are unpacked, and each is paid for first."""

import io
import posixpath
import zipfile
from functools import cache
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.intake.readers.reading import Reading

_END = b"PK\x05\x06"
_END_SIZE = 22


def holds_several_files(data: bytes) -> bool:
    """Whether a zip file has anything before or after it. Read from its end, it would hide the rest."""
    at = data.rfind(_END)
    if at < 0:
        return False
    end = at + _END_SIZE + int.from_bytes(data[at + _END_SIZE - 2 : at + _END_SIZE], "little")
    followed = bool(data[end:].strip(b"\0\x1a \r\n"))
    try:
        members = zipfile.ZipFile(io.BytesIO(data[:end])).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return False
    preceded = min((member.header_offset for member in members), default=0) > 0
    # A PDF's attachment and the theme of an old .doc are zip files in the middle of another file.
    if preceded and followed:
        return not data.startswith((b"%PDF-", b"\xd0\xcf"))
    return preceded or followed


class Package:
    def __init__(self, data: bytes, reading: Reading) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._reading = reading
        self._members = {member.filename.lower(): member for member in self._archive.infolist()}
        self.main = next(iter(self.related("", "officeDocument")), "word/document.xml")
        if not self.main.startswith("word/") or self.main.lower() not in self._members:
            raise UsageError(
                tr(
                    "{name} is a zip archive but no Word document: perhaps a spreadsheet, slides or "
                    "an .odt. Save the spec as .docx, PDF, HTML, Markdown or plain text.",
                    name=reading.name,
                )
            )

    def data(self, name: str) -> bytes:
        if (member := self._members.get(name.lower())) is None:
            return b""
        self._reading.spend("markup", member.file_size)
        with self._archive.open(member) as stream:
            return stream.read(member.file_size)

    def xml(self, name: str) -> Element:
        """With no namespaces, which differ between Word's two formats. An equation's tags start with "m_"."""
        data = self.data(name)
        # Word writes none, and entities declared in one could expand without limit.
        if b"<!DOCTYPE" in data.replace(b"\0", b""):
            raise ValueError(f"{name} has a document type")
        self._reading.spend("elements", data.count(b"<"))
        root = ElementTree.fromstring(data) if data else Element("missing")
        local = cache(_local)
        for element in root.iter():
            element.tag = local(element.tag)
            if element.keys():
                element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        return root

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """By id, the type and target of what a part refers to: another part's name, or an address."""
        folder, name = posixpath.split(part)
        links = {}
        for link in self.xml(posixpath.join(folder, "_rels", f"{name}.rels")):
            kind, target = link.get("Type", "").rpartition("/")[2], link.get("Target", "")
            if kind != "hyperlink":
                target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
            links[link.get("Id", "")] = (kind, target)
        return links

    def related(self, part: str, wanted: str) -> list[str]:
        return [target for kind, target in self.links(part).values() if kind == wanted]


def _local(tag: str) -> str:
    namespace, _, name = tag.rpartition("}")
    return f"m_{name}" if namespace.endswith("/math") else name


def child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        element = None if element is None else element.find(name)
    return element


def value(element: Element | None, *path: str) -> str:
    found = child(element, *path)
    return "" if found is None else found.get("val", "")


def is_on(element: Element | None) -> bool:
    return element is not None and element.get("val", "1") not in ("0", "false", "off")
