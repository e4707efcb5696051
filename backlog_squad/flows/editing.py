"""A flow file while an editor works on it. Only a valid flow is ever saved."""

import os
from pathlib import Path

from backlog_squad.core.errors import UsageError, os_reason
from backlog_squad.core.messages import tr
from backlog_squad.flows import files as flows
from backlog_squad.formats.flow import Flow
from backlog_squad.wiring import Setup


class FlowFile:
    def __init__(self, setup: Setup, path: Path, start: str | None) -> None:
        """A file that does not exist yet starts as `start`, or else as the flow that it will displace."""
        if str(path) in flows.BUNDLED:
            raise UsageError(
                tr("{path} is a bundled flow. To change a copy, use `flow edit --from {path}`.", path=path)
            )
        self.path = path.absolute()
        self._setup = setup
        self._saved = self._on_disk()
        if start and self._saved is not None:
            raise UsageError(
                tr("{path} exists, and --from is only for a new file. Name another, or delete it.", path=path)
            )
        if self._saved is not None:
            self.text = self._saved
        elif start or not self._is_local():
            self.text = flows.read_text(flows.path_of(start or "default"))
        else:
            self.text = flows.look_up(setup, None, "backlog").text

    def check(self, text: str) -> Flow:
        return flows.parse_flow(text, self.path.name)

    def save(self, text: str) -> None:
        """A flow that the user wrote here is trusted, unless the file was untrusted before the edit."""
        self.check(text)
        if self._on_disk() != self._saved:
            raise UsageError(tr("{path} was changed by something else while you edited it.", path=self.path))
        own = self._is_local() and self._was_trusted()
        target = self.path.resolve()
        beside = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            beside.write_text(text.strip() + "\n", encoding="utf-8", errors="replace")
            beside.replace(target)
        except OSError as error:
            raise UsageError(
                tr("Cannot write {path}: {why}.", path=self.path, why=os_reason(error))
            ) from error
        if own:
            flows.trust(self._setup, flows.local_flow(self._setup))

    def _on_disk(self) -> str | None:
        return flows.read_text(self.path) if self.path.exists() else None

    def _is_local(self) -> bool:
        return self.path == flows.LOCAL_FILE.absolute()

    def _was_trusted(self) -> bool:
        try:
            return self._saved is None or not flows.local_flow(self._setup).risks
        except UsageError:
            return False
