"""Git repositories on loopback, behind one SSH key and the real git-shell."""

import asyncio
import contextlib
import os
import threading
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

import asyncssh


class SshServer(NamedTuple):
    port: int
    known_host: str
    private_key: str
    commands: list[str]
    """What clients have asked it to run."""

    @property
    def url(self):
        return f"ssh://git@127.0.0.1:{self.port}"


@contextlib.contextmanager
def ssh_server_in_thread(home):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    with ssh_server(home, lambda work: asyncio.run_coroutine_threadsafe(work, loop).result()) as running:
        yield running
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@contextlib.contextmanager
def ssh_server(home, run):
    """Serves an account whose home is `home`. `run` runs a coroutine on a loop that keeps going."""
    host_key, client_key = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
    commands, variables = [], {"PATH": os.environ["PATH"], "HOME": str(home)}
    options = {"stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL, "env": variables, "cwd": home}

    async def git_shell(session):
        commands.append(session.command)
        shell = await asyncio.create_subprocess_exec("git-shell", "-c", session.command, **options)
        feeding = asyncio.create_task(_feed(shell.stdin, session.stdin))
        with contextlib.suppress(BrokenPipeError):
            while output := await shell.stdout.read(1 << 16):
                session.stdout.write(output)
        session.exit(await shell.wait())
        feeding.cancel()

    async def listen():
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_host_keys=[host_key],
            authorized_client_keys=asyncssh.import_authorized_keys(client_key.export_public_key().decode()),
            process_factory=git_shell,
            encoding=None,
        )

    async def close():
        server.close()

    server = run(listen())
    try:
        port = server.get_port()
        known_host = f"[127.0.0.1]:{port} {host_key.export_public_key().decode()}"
        yield SshServer(port, known_host, client_key.export_private_key().decode(), commands)
    finally:
        run(close())


async def _feed(writer, reader):
    with contextlib.closing(writer), contextlib.suppress(OSError, asyncssh.Error):
        while data := await reader.read(1 << 16):
            writer.write(data)
