"""Where a sandbox keeps its files."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def kubeconfig(self) -> Path:
        return self.root / "kubeconfig"

    @property
    def services(self) -> Path:
        return self.root / "services.json"

    @property
    def bin(self) -> Path:
        return self.root / "bin"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def git(self) -> Path:
        return self.root / "git"

    @property
    def state(self) -> Path:
        """What only the sandbox's own processes read: keys, etcd's data, volumes."""
        return self.root / "state"

    @property
    def processes(self) -> Path:
        return self.state / "processes"

    @property
    def supervisor(self) -> Path:
        return self.state / "supervisor"

    @property
    def summary(self) -> Path:
        """What a running sandbox holds. It is written last, so it also says that the sandbox is ready."""
        return self.state / "summary.json"

    @property
    def lock(self) -> Path:
        """Locked while a sandbox runs. It stays, and marks the logs and the state as a sandbox's."""
        return self.root / "sandbox.lock"

    def entries(self) -> list[Path]:
        return [self.kubeconfig, self.services, self.bin, self.git, self.logs, self.state]

    def create(self) -> None:
        for path in (self.state, self.logs):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def clear(self) -> None:
        """Remove all but the logs. The state goes last, as it shows that the rest is a sandbox's."""
        self.kubeconfig.unlink(missing_ok=True)
        self.services.unlink(missing_ok=True)
        for path in (self.bin, self.git, self.state):
            remove_tree(path)


def default_root() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "argosy" / "sandbox"


def replace_file(path: Path, content: bytes, mode: int = 0o644) -> None:
    """Write so that a reader sees the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"..{path.name}")
    draft.write_bytes(content)
    draft.chmod(mode)
    draft.replace(path)


def remove_tree(root: Path) -> None:
    """Remove a folder, also where a program took away its owner's rights, as the repo server does."""
    if not root.exists():
        return
    pending = [root]
    while pending:
        folder = pending.pop()
        folder.chmod(0o700)
        pending += (entry for entry in folder.iterdir() if not entry.is_symlink() and entry.is_dir())
    shutil.rmtree(root)
