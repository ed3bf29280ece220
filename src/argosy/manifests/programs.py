"""Runs git, Helm and Kustomize, within limits."""

import os
import resource
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from argosy.core.text import elided
from argosy.files.limits import MIB
from argosy.manifests import SourceError, limits
from argosy.manifests.once import Once

_MAX_MESSAGE = 1500
_WATCH_SECONDS = 0.05
_NOISE = ("Use --debug flag", "WARNING: Kubernetes configuration", "# Warning:", "hint:")


class Programs:
    def __init__(self, fallback: Callable[[str], Path] | None = None) -> None:
        """`fallback` provides a Helm or Kustomize that is not on the PATH."""
        self._fallback = fallback
        self._once = Once()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = False

    def path(self, name: str) -> str:
        return self._once(name, lambda: self._find(name))

    def render(self, name: str, arguments: Sequence[str], folder: Path, scratch: Path) -> bytes:
        """Runs a program on a source's files. It gets none of the user's variables, settings or plugins."""
        env = {key: os.environ[key] for key in ("PATH", "HOME") if key in os.environ}  # for version managers
        homes = (
            "HELM_CACHE_HOME",
            "HELM_CONFIG_HOME",
            "HELM_DATA_HOME",
            "KUSTOMIZE_PLUGIN_HOME",
            "KUBECONFIG",
        )
        env |= dict.fromkeys(homes, str(scratch / "none")) | {"TMPDIR": str(scratch)}
        try:
            return self.run(name, arguments, folder, env, limits.RENDER_SECONDS, limits.MAX_OUTPUT)
        except SourceError as failure:
            # The same failure must read the same for every cluster.
            problem = str(failure).replace(f"{scratch}/files/", "").replace(str(scratch), "")
            raise SourceError(problem, failure.remedy) from None

    def run(
        self,
        name: str,
        arguments: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        seconds: float = limits.DOWNLOAD_SECONDS,
        max_output: int = limits.MAX_DOWNLOAD,
        stdin: bytes = b"",
    ) -> bytes:
        with tempfile.TemporaryFile() as given:
            given.write(stdin)
            given.seek(0)
            try:
                process = subprocess.Popen(
                    [self.path(name), *arguments],
                    cwd=folder,
                    env=env,
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,  # It cannot prompt, and ends together with what it starts.
                )
            except (OSError, ValueError) as failure:
                raise SourceError(f"{name} cannot be run: {failure}") from None
        with process:
            self._running.add(process)
            try:
                if self._stopped:
                    raise SourceError(f"{name} was interrupted")
                _limit_files(process.pid)
                output, errors = _collect(process, name, seconds, max_output)
            finally:
                _kill(process)
                self._running.discard(process)
        if process.returncode:
            raise SourceError(f"{name}: {_message(errors) or f'ended with code {process.returncode}'}")
        return output

    def stop(self) -> None:
        self._stopped = True
        for process in list(self._running):
            _kill(process)

    def _find(self, name: str) -> str:
        if found := shutil.which(name):
            return str(Path(found).absolute())
        if self._fallback and name != "git":
            return str(self._fallback(name))
        raise SourceError(f"{name} is not on the PATH", "install it")


def _limit_files(pid: int) -> None:
    if sys.platform == "linux":
        with suppress(OSError, ValueError):  # It has ended already, or has a lower limit.
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (limits.MAX_DOWNLOAD,) * 2)


def _memory(pid: int) -> int:
    """It is watched, because Go reserves its heap in a way that no resource limit fits. 0 but on Linux."""
    with suppress(OSError):
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize()
    return 0


def _collect(process: subprocess.Popen[bytes], name: str, seconds: float, limit: int) -> tuple[bytes, bytes]:
    deadline, output, errors = time.monotonic() + seconds, bytearray(), bytearray()
    too_slow = SourceError(f"{name} took more than {seconds:g} s, and was stopped")
    assert process.stdout and process.stderr
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ, output)
        selector.register(process.stderr, selectors.EVENT_READ, errors)
        while selector.get_map():
            if time.monotonic() > deadline:
                raise too_slow
            if _memory(process.pid) > limits.MAX_MEMORY:
                raise SourceError(f"{name} took more than {limits.MAX_MEMORY // MIB} MiB, and was stopped")
            for key, _ in selector.select(_WATCH_SECONDS):
                if chunk := os.read(key.fd, MIB):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
            if len(output) + len(errors) > limit:
                raise SourceError(f"{name} printed more than {limit // MIB} MiB, and was stopped")
    try:
        process.wait(max(deadline - time.monotonic(), 1))
    except subprocess.TimeoutExpired:
        raise too_slow from None
    return bytes(output), bytes(errors)


def _kill(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def _message(errors: bytes) -> str:
    text = errors.decode(errors="replace")
    lines = (line.strip().removeprefix("Error: ").removeprefix("fatal: ") for line in text.splitlines())
    return elided(" ".join(line for line in lines if line and not line.startswith(_NOISE)), _MAX_MESSAGE)
