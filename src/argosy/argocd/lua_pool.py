"""Worker processes for Lua. They are driven from threads, so the pool belongs to no event loop."""

import asyncio
import atexit
import os
import queue
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from argosy.core.effects import EffectError

_MAX_WORKERS = 8
_ANSWER_SECONDS = 7
_NO_JOB = b'{"seconds": 1, "objects": []}'

_threads = ThreadPoolExecutor(_MAX_WORKERS, "lua")
_spare: queue.Queue[subprocess.Popen[bytes]] = queue.Queue(maxsize=2)


class ScriptKilled(Exception):
    """The script brought its worker down."""


async def ask(job: bytes) -> bytes:
    return await asyncio.get_running_loop().run_in_executor(_threads, _ask, job)


def _ask(job: bytes) -> bytes:
    worker = _take()
    if answer := _answer_of(worker, job):
        return answer
    code = _end(worker)
    # Whoever brought a worker down waits for the next to start, and not the tenant who comes after.
    if not _answer_of(successor := _start(), _NO_JOB):
        _end(successor)
    if code == -signal.SIGPROF:
        raise ScriptKilled("does not end in time")
    if code in (-signal.SIGSEGV, -signal.SIGBUS):
        raise ScriptKilled("overflows the stack")
    raise EffectError("the process that runs Lua gave no answer")


def _answer_of(worker: subprocess.Popen[bytes], job: bytes) -> bytes | None:
    """A worker that answers is kept for the next job."""
    assert worker.stdin and worker.stdout
    with suppress(BrokenPipeError):
        worker.stdin.write(job + b"\n")
        worker.stdin.flush()
    poll = select.poll()
    poll.register(worker.stdout, select.POLLIN)
    if not (poll.poll(_ANSWER_SECONDS * 1000) and (answer := worker.stdout.readline())):
        return None
    try:
        _spare.put_nowait(worker)
    except queue.Full:
        _end(worker)
    return answer


def _take() -> subprocess.Popen[bytes]:
    with suppress(queue.Empty):
        if (worker := _spare.get_nowait()).poll() is None:
            return worker
        _end(worker)
    return _start()


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-S", "-P", Path(__file__).with_name("lua_worker.py")],
        env={"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def _end(worker: subprocess.Popen[bytes]) -> int:
    with suppress(BrokenPipeError), worker:
        worker.kill()
    return worker.wait()


@atexit.register
def _end_spare() -> None:
    with suppress(queue.Empty):
        while True:
            _end(_spare.get_nowait())
