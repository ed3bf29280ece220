"""Git repositories on loopback, behind one SSH key."""

import asyncio
import contextlib
import shlex
from subprocess import PIPE
from typing import NamedTuple

import asyncssh


class SshServer(NamedTuple):
    url: str
    known_host: str
    private_key: str


@contextlib.contextmanager
def ssh_server(root, run):
    """Serves the Git repositories below `root`. `run` runs a coroutine on a loop that keeps going."""
    host_key, client_key = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))

    async def upload_pack(session):
        folder = root / shlex.split(session.command)[1].strip("/")
        git = await asyncio.create_subprocess_exec("git", "upload-pack", folder, stdin=PIPE, stdout=PIPE)
        await session.redirect(stdin=git.stdin)
        while output := await git.stdout.read(1 << 16):
            session.stdout.write(output)
        session.exit(await git.wait())

    async def listen():
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_host_keys=[host_key],
            authorized_client_keys=asyncssh.import_authorized_keys(client_key.export_public_key().decode()),
            process_factory=upload_pack,
            encoding=None,
        )

    async def close():
        server.close()

    server = run(listen())
    try:
        yield SshServer(
            f"ssh://git@127.0.0.1:{server.get_port()}",
            f"[127.0.0.1]:{server.get_port()} {host_key.export_public_key().decode()}",
            client_key.export_private_key().decode(),
        )
    finally:
        run(close())
