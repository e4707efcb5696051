"""Where a project is, from whatever the user typed or pasted."""

import ipaddress
import re
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import quote, unquote, urlsplit

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, translatable

MARKER_QUERY = "/_workitems?backlog-squad="

_CLOUD = "dev.azure.com"
_OLD_CLOUD = ".visualstudio.com"
_ORGANIZATION = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]*")
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*\.?|[0-9a-f:]+")
_DEFAULT_PORTS = {"http": 80, "https": 443}
# The value is never quoted back: people paste tokens into the wrong setting.
_BAD_ORGANIZATION = translatable(
    "AZURE_ORG must be an organization's name (contoso) or its URL "
    "(https://dev.azure.com/contoso, or https://server/tfs/DefaultCollection for Azure DevOps "
    "Server)."
)


@dataclass(frozen=True)
class Address:
    base: str
    project: str

    def __str__(self) -> str:
        """Azure ignores case in both parts."""
        return f"{self.base}/{self.project}".lower()

    @property
    def loopback(self) -> bool:
        return _is_loopback(urlsplit(self.base).hostname or "")

    @property
    def wit(self) -> str:
        """The path of the project's work item API, relative to `base`."""
        return f"/{segment(self.project)}/_apis/wit"

    def page(self, item_id: int) -> str:
        return f"{self.base}/{segment(self.project)}/_workitems/edit/{item_id}"

    def item(self, item_id: int) -> str:
        return f"{self.base}/_apis/wit/workItems/{item_id}"

    def attachment(self, file_id: str, name: str) -> str:
        return f"{self.base}{self.wit}/attachments/{segment(file_id)}?fileName={segment(name)}"

    def marker(self, backlog: str) -> str:
        return f"{self.base.lower()}/{segment(self.project.lower())}{MARKER_QUERY}{segment(backlog)}"


def segment(text: str) -> str:
    return quote(text, safe="")


def parse_address(org: str, project: str) -> Address:
    name = unquote(project).strip()
    if not name.strip(".") or not name.isprintable() or {"/", "\\", ":"} & set(name):
        raise UsageError(
            tr(
                "AZURE_PROJECT must be the project's name alone: for "
                "https://dev.azure.com/contoso/Shop, it is Shop."
            )
        )
    return Address(_base(org.strip(), name), name)


def folders_below(url: str, address: Address) -> list[str] | None:
    """The path of a page's URL after the organization, or None if it is not in that organization."""
    try:
        page, base = urlsplit(url), urlsplit(address.base)
        host, port = page.hostname or "", page.port or _DEFAULT_PORTS.get(page.scheme)
    except ValueError:
        return None
    folders = [part for part in page.path.split("/") if part]
    if host.endswith(_OLD_CLOUD):
        collection = [folder.lower() for folder in folders[:1]] == ["defaultcollection"]
        host, folders = _CLOUD, [host.removesuffix(_OLD_CLOUD), *folders[collection:]]
    root = [unquote(part).lower() for part in base.path.split("/") if part]
    same_server = (page.scheme, host, port) == (
        base.scheme,
        base.hostname,
        base.port or _DEFAULT_PORTS[base.scheme],
    )
    return (
        folders[len(root) :]
        if same_server and [unquote(f).lower() for f in folders[: len(root)]] == root
        else None
    )


def _base(org: str, project: str) -> str:
    if _ORGANIZATION.fullmatch(org):
        return f"https://{_CLOUD}/{org.lower()}"
    try:
        url = urlsplit(org if "://" in org else f"https://{org}")
        host, port = url.hostname or "", url.port
    except ValueError:
        raise UsageError(tr(_BAD_ORGANIZATION)) from None
    if url.password:
        raise UsageError(tr("AZURE_ORG has a password in it. Take it out, and put the token in AZURE_PAT."))
    if url.scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host) or not org.isprintable():
        raise UsageError(tr(_BAD_ORGANIZATION))
    folders = [unquote(part) for part in url.path.split("/") if part]

    if host == _CLOUD or host.endswith(_OLD_CLOUD):
        name = next(iter(folders), "") if host == _CLOUD else host.removesuffix(_OLD_CLOUD)
        if not _ORGANIZATION.fullmatch(name):
            raise UsageError(tr(_BAD_ORGANIZATION))
        return f"https://{_CLOUD}/{name.lower()}"
    # Without a scheme, a mistyped name such as "my.org" would send the token to a stranger's host.
    if "://" not in org or {".", ".."} & set(folders):
        raise UsageError(tr(_BAD_ORGANIZATION))
    if url.scheme == "http" and not _is_loopback(host):
        raise UsageError(
            tr(
                "AZURE_ORG starts with http://, which would send your token over the network "
                "unencrypted. Use the server's https:// address."
            )
        )
    authority = f"[{host}]" if ":" in host else host
    if port and port != _DEFAULT_PORTS[url.scheme]:
        authority += f":{port}"
    return "/".join([f"{url.scheme}://{authority}", *map(segment, _collection(folders, project))])


def _collection(folders: list[str], project: str) -> list[str]:
    """A URL copied from the browser goes on to the project and a page, whose name starts with `_`."""
    path = list(takewhile(lambda folder: not folder.startswith("_"), folders))
    # In /tfs/Shop, Shop may be a collection that shares its project's name.
    past_collection = len(path) > 2 or (len(path) == 2 and path != folders and path[0].lower() != "tfs")
    return path[:-1] if past_collection and path[-1].lower() == project.lower() else path


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
