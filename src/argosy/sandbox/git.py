"""Git repositories that Argo CD can fetch over loopback."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from argosy.sandbox import SandboxError, waiting
from argosy.sandbox.folder import Folder
from argosy.sandbox.ports import LOOPBACK
from argosy.sandbox.processes import Processes


@dataclass(frozen=True)
class Repository:
    """A work tree whose commits are served at once. Its branch is `main`."""

    path: Path
    url: str

    def commit(self, files: Mapping[str, str | None], message: str = "Change files") -> str:
        """Write these files, remove those that are None, and return the new commit's hash."""
        for name, text in files.items():
            path = self.path / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def git(self, *arguments: str) -> str:
        command = ["git", *arguments]
        result = subprocess.run(command, cwd=self.path, env=_environment(), capture_output=True, text=True)
        if result.returncode:
            raise SandboxError(f"git {arguments[0]} failed in {self.path}: {result.stderr.strip()}")
        return result.stdout.strip()


@dataclass(frozen=True)
class GitServer:
    folder: Folder
    port: int

    async def start(self, processes: Processes) -> None:
        self.folder.git.mkdir()
        command = ["git", "daemon", "--export-all", f"--base-path={self.folder.git}"]
        command += [f"--listen={LOOPBACK}", f"--port={self.port}"]
        daemon = await processes.start(command, self.folder.logs / "git.log", _environment())
        await waiting.until_ready(daemon, lambda: waiting.listens(self.port))

    def repository(self, name: str) -> Repository:
        """The repository of this name, which is made if it is new."""
        repository = Repository(self.folder.git / name, f"git://{LOOPBACK}:{self.port}/{name}")
        if not repository.path.exists():
            repository.path.mkdir(parents=True)
            repository.git("init", "--initial-branch=main")
            repository.git("config", "user.name", "Argosy sandbox")
            repository.git("config", "user.email", "sandbox@localhost")
        return repository


def _environment() -> dict[str, str]:
    """Without the user's own settings, which may sign commits, run hooks or name another repository."""
    return {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
