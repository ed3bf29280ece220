"""Where a sandbox keeps its files."""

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

    def clear(self) -> None:
        """Remove what a sandbox made, except for the logs."""
        self.kubeconfig.unlink(missing_ok=True)
        for path in (self.bin, self.git, self.state):
            remove_tree(path)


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
