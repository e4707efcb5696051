"""Which files of a repository may be named to a model and read."""

import os
import re
import shutil
import stat
import subprocess
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path, PurePosixPath

from backlog_squad.context.code import paths
from backlog_squad.context.code.ignoring import IgnoreFile
from backlog_squad.context.privacy import holds_a_key, is_private
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr

FILE_LIMIT = 200_000
_BYTES_A_FILE = 200_000
_GIT_SECONDS = 60
_OTHERS_CODE = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|vendor|third_party|site-packages|__pycache__|venv|Pods"
    r"|wwwroot/lib|(?:bin|obj)/(?:Debug|Release))/"
)
_PIPELINE = re.compile(r"(?:\.github/workflows/[^/.][^/]*|\.circleci/config|\.gitlab-ci)\.ya?ml")
_SECRETS_IN_CODE = re.compile(r"(?i)(?:^|/)(?:\.|secrets?[/.]|credentials\.\w+$)|\.env\.")
_ENVIRONMENT = ("PATH", "HOME", "XDG_CONFIG_HOME", "USERPROFILE", "SYSTEMROOT")

_Rules = list[tuple[Path, IgnoreFile]]


def list_files(root: Path) -> list[str]:
    """Tracked or unignored, in order. No link is followed: its target is listed by itself, if it may be."""
    found = list(islice((path for path in _unignored(root) if not _OTHERS_CODE.search(path)), FILE_LIMIT + 1))
    if len(found) > FILE_LIMIT:
        raise UsageError(
            tr(
                "--repo {root} has over {file_limit:,} files. Name the folder that the spec is about.",
                root=root,
                file_limit=FILE_LIMIT,
            )
        )

    @cache
    def is_real(folder: str) -> bool:
        return not folder or (is_real(paths.folder(folder)) and stat.S_ISDIR(_mode(f"{root}/{folder}")))

    return sorted(
        path
        for path in set(found)
        if _may_be_named(path) and is_real(paths.folder(path)) and stat.S_ISREG(_mode(f"{root}/{path}"))
    )


def read_text(root: Path, path: str) -> str:
    """The start of a listed file. Empty if it cannot be read, is not text, or holds a private key."""
    try:
        with (root / path).open("rb") as file:
            data = file.read(_BYTES_A_FILE)
    except OSError:
        return ""
    text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
    return "" if "\0" in text or holds_a_key(text) else text.replace("\r\n", "\n")


def _mode(path: str | Path) -> int:
    try:
        return os.lstat(path).st_mode
    except OSError:
        return 0


def _may_be_named(path: str) -> bool:
    """`password_reset.go` is code about passwords, where `passwords.txt` may hold some."""
    if not path.isprintable():
        return False
    if paths.is_source(path):
        return not _SECRETS_IN_CODE.search(path)
    return bool(_PIPELINE.fullmatch(path)) or not is_private(PurePosixPath(path))


def _unignored(root: Path) -> Iterator[str]:
    above = [root, *root.parents]
    top = next((folder for folder in above if _mode(folder / ".git")), None)
    if not top:
        yield from _walk(root, "", [])
    elif (listed := _from_git(root, top)) is None:
        rules = _rules(top, ".git/info/exclude")
        for folder in reversed(above[1 : above.index(top) + 1]):
            rules += _rules(folder)
        yield from _walk(root, "", rules)
    elif not listed:
        # The checkout around this folder ignores all of it, so it is a project of its own.
        yield from _walk(root, "", [])
    else:
        for path in listed:
            # Git names a submodule or a nested checkout, and none of its files.
            inner = path.rstrip("/")
            if stat.S_ISDIR(_mode(f"{root}/{inner}")):
                if inner != "." and _mode(root / inner / ".git"):
                    yield from (f"{inner}/{each}" for each in _unignored(root / inner))
            else:
                yield path


def _from_git(root: Path, top: Path) -> list[str] | None:
    """None where git is not installed, or will not read this checkout, as when another user owns it."""
    git = shutil.which("git")
    if not git or Path(git).resolve().is_relative_to(root):
        return None
    # A checkout's own config can name a program in two ways that a listing would run: as the file
    # monitor, and as the transport that fetches a missing object. It can also move the work tree.
    command = [
        git,
        "-c",
        "core.fsmonitor=",
        f"--work-tree={top}",
        "ls-files",
        "-z",
        "-co",
        "--exclude-standard",
    ]
    environment = {name: os.environ[name] for name in _ENVIRONMENT if name in os.environ}
    try:
        done = subprocess.run(
            command,
            cwd=root,
            env=environment | {"GIT_ALLOW_PROTOCOL": "none"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_GIT_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout).split("\0")[:-1]


def _rules(folder: Path, name: str = ".gitignore") -> _Rules:
    return [(folder, IgnoreFile(read_text(folder, name)))] if stat.S_ISREG(_mode(folder / name)) else []


def _walk(folder: Path, prefix: str, rules: _Rules) -> Iterator[str]:
    rules = [*rules, *_rules(folder)]
    nearest_first = [
        (f"{folder.relative_to(base).as_posix()}/".removeprefix("./"), file) for base, file in rules[::-1]
    ]
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        name = entry.name + ("/" if entry.is_dir(follow_symlinks=False) else "")
        verdicts = (file.ignores(within + name) for within, file in nearest_first)
        if next((ignored for ignored in verdicts if ignored is not None), False):
            continue
        if not name.endswith("/"):
            yield prefix + name
        elif _mode(f"{entry.path}/.git"):
            yield from (prefix + name + path for path in _unignored(Path(entry.path)))
        elif (name[0] != "." or name in (".github/", ".circleci/")) and not _OTHERS_CODE.search(
            prefix + name
        ):
            yield from _walk(Path(entry.path), prefix + name, rules)
