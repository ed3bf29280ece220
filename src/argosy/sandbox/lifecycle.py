"""`up` and `down`: a sandbox that outlives the command that started it."""

import fcntl
import json
import subprocess
import sys
from collections.abc import Callable
from typing import IO, NamedTuple, Self

from argosy.sandbox import SandboxError, processes, requirements
from argosy.sandbox.folder import Folder, remove_tree
from argosy.sandbox.programs import NEWEST_KUBERNETES


class Summary(NamedTuple):
    clusters: int
    git_port: int
    kubernetes: str = NEWEST_KUBERNETES

    @classmethod
    def of(cls, folder: Folder) -> Self:
        return cls(**json.loads(folder.summary.read_bytes()))


def up(
    folder: Folder, clusters: int, report: Callable[[str], None], kubernetes: str | None = None
) -> Summary:
    """Return once a sandbox with at least this many more clusters is ready in the folder."""
    requirements.check_tools()
    with _claim(folder) as lock:
        if not _try_lock(lock):
            _check_running(folder, clusters, kubernetes)
            report(f"A sandbox already runs in {folder.root}")
            return Summary.of(folder)
        _end(folder)  # what a crash or a reboot left
        remove_tree(folder.logs)
        folder.create()
        try:
            _start_supervisor(folder, [str(clusters), kubernetes or NEWEST_KUBERNETES], lock, report)
        except BaseException:
            _end(folder)
            raise
    return Summary.of(folder)


def down(folder: Folder) -> bool:
    """End the folder's sandbox and remove its data. False if there was none."""
    if not _holds_sandbox(folder):
        return False
    _end(folder)
    return True


def _holds_sandbox(folder: Folder) -> bool:
    """One that runs, or what a crash left of it."""
    return folder.lock.exists() and folder.state.exists()


def _claim(folder: Folder) -> IO[str]:
    left_by_down = [folder.logs] if folder.lock.exists() else []
    for entry in [] if _holds_sandbox(folder) else folder.entries():
        if entry.exists() and entry not in left_by_down:
            raise SandboxError(f"{entry} is not a sandbox's, and would be replaced; name another --dir")
    folder.root.mkdir(parents=True, exist_ok=True)
    return folder.lock.open("w")


def _try_lock(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _check_running(folder: Folder, clusters: int, kubernetes: str | None) -> None:
    if not folder.summary.exists():
        raise SandboxError(f"another sandbox is starting in {folder.root}")
    running = Summary.of(folder)
    if running.clusters < clusters or kubernetes not in (None, running.kubernetes):
        raise SandboxError(
            f"the sandbox in {folder.root} runs with --clusters {running.clusters} "
            f"--kubernetes {running.kubernetes}; "
            "take it down first, or name another --dir"
        )


def _start_supervisor(
    folder: Folder, arguments: list[str], lock: IO[str], report: Callable[[str], None]
) -> None:
    log = folder.logs / "supervisor.log"
    with log.open("wb") as errors:
        supervisor = subprocess.Popen(
            [sys.executable, "-m", "argosy.sandbox.supervisor", folder.root, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd=folder.state,
            pass_fds=[lock.fileno()],  # it holds the lock for as long as it lives
            start_new_session=True,
        )
    processes.record(folder.supervisor, supervisor.pid)
    for message in map(json.loads, supervisor.stdout or ()):
        if "error" in message:
            raise SandboxError(message["error"])
        report(message["step"])
    if not folder.summary.exists():
        raise SandboxError(f"the sandbox ended while it started; see {log}")


def _end(folder: Folder) -> None:
    ended = processes.end_all(folder.supervisor)  # first, or it would start again what is ended next
    ended |= processes.end_all(folder.processes)
    folder.clear()
    processes.until_reaped(ended)
