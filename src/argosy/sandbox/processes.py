"""Starts a sandbox's processes and makes sure that none outlives it.

Each process leads a session, which its children inherit, and is recorded in a folder by id and start
time. So whoever finds that folder can end them all, and never a stranger that got a recycled id.
Run as a program, this module does so once its input closes: that is when the sandbox's owner has died.
"""

import asyncio
import contextlib
import os
import signal
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from argosy.sandbox import SandboxError

_PROC = Path("/proc")


@dataclass
class Process:
    child: asyncio.subprocess.Process
    log: Path
    record: Path

    @property
    def pid(self) -> int:
        return self.child.pid

    @property
    def running(self) -> bool:
        return self.child.returncode is None

    async def stop(self, grace: float = 0) -> int:
        """End the process and its children, by force after `grace` seconds, and return its exit code."""
        if grace and self.running:
            with contextlib.suppress(ProcessLookupError, TimeoutError):
                self.child.terminate()
                await asyncio.wait_for(self.child.wait(), grace)
        await asyncio.to_thread(_end, [self.record])
        return await self.child.wait()

    def check_running(self) -> None:
        if not self.running:
            raise self.failure(f"ended with code {self.child.returncode}")

    def failure(self, what: str) -> SandboxError:
        return SandboxError(f"{self.log.stem} {what}; {self.log} ends:\n{tail(self.log)}")


class Processes:
    def __init__(self, records: Path) -> None:
        self._records = records

    async def __aenter__(self) -> "Processes":
        self._watchdog = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", __name__, self._records),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.DEVNULL,
            process_group=0,  # out of reach of Ctrl-C
        )
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._watchdog.communicate(b"")

    async def start(
        self,
        command: Sequence[str | Path],
        log: Path,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> Process:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as output:
            child = await asyncio.create_subprocess_exec(
                *command,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=env,
                cwd=cwd,
                start_new_session=True,
            )
        return Process(child, log, record(self._records, child.pid))


def record(records: Path, pid: int) -> Path:
    """Note a session leader as one of the sandbox's own."""
    records.mkdir(exist_ok=True)
    path = records / str(pid)
    found = _inspect(pid)
    path.write_text(f"{_boot_id()} {found.started if found else 'ended'}")
    return path


def end_all(records: Path) -> set[int]:
    """Returns the ids of the processes that it ended."""
    return _end(list(records.glob("*")))


def until_reaped(pids: set[int], seconds: float = 3) -> None:
    """An ended orphan shows in `ps` until init collects it, which in some containers is never."""
    deadline = time.monotonic() + seconds
    while any(map(_inspect, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)


def tail(log: Path, lines: int = 20) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 64_000))
        return "\n".join(file.read().decode(errors="replace").splitlines()[-lines:])


@dataclass
class _Found:
    pid: int
    session: int
    started: str
    alive: bool


def _boot_id() -> str:
    return (_PROC / "sys/kernel/random/boot_id").read_text().strip()


def _inspect(pid: int) -> _Found | None:
    # The start time in ticks since boot, unlike a date, stays the same when the clock is set.
    try:
        fields = (_PROC / f"{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
    except OSError:
        return None
    is_zombie, threads = fields[0] == "Z", int(fields[17])
    return _Found(pid, session=int(fields[3]), started=fields[19], alive=not is_zombie or threads > 1)


def _is_ours(path: Path) -> bool:
    try:
        boot_id, _, started = path.read_text().partition(" ")
    except FileNotFoundError:
        return False
    leader = _inspect(int(path.name))
    return boot_id == _boot_id() and (leader is None or leader.started == started)


def _members(sessions: set[int]) -> list[int]:
    everyone = (_inspect(int(entry.name)) for entry in _PROC.iterdir() if entry.name.isdigit())
    return [found.pid for found in everyone if found and found.alive and found.session in sessions]


def _end(records: list[Path]) -> set[int]:
    ended: set[int] = set()
    sessions = {int(path.name) for path in records if _is_ours(path)}
    while sessions and (members := _members(sessions)):
        ended.update(members)
        for pid in members:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.05)
    for path in records:
        path.unlink(missing_ok=True)
    return ended


if __name__ == "__main__":
    sys.stdin.read()
    end_all(Path(sys.argv[1]))
