"""The node's own users, network, mounts and processes. Ending their first process removes them all."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from argosy.sandbox import waiting
from tests.support.cluster import run_program

NODE_ADDRESS = "10.99.0.1"
SERVICE_RANGE = "10.96.0.0/16"
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

# A kubelet whose root is the host's could change the host's sysctls and cgroups. So root lends it ids
# that no account has. Anyone else lends their own, and those that /etc/subuid gives them.
_IS_ROOT = os.geteuid() == 0
_SPARE_ID = 1_900_000_000
_NEW_USERS = (
    ["setpriv", f"--reuid={_SPARE_ID}", f"--regid={_SPARE_ID}", "--clear-groups", "unshare", "--user"]
    if _IS_ROOT
    else ["unshare", "--map-root-user", "--map-auto"]
)
_OTHERS = "unshare --net --mount --uts --ipc --pid --fork --kill-child --mount-proc"
_ONCE_MAPPED = f'until grep -q . /proc/self/gid_map; do sleep 0.05; done; exec {_OTHERS} "$@"'
_SET_UP = f"""
for folder in /run /var/lib /var/log /opt; do mount -t tmpfs -o size=8g tmpfs $folder; done
mount --make-rshared /
hostname node
ip link set lo up
ip link add node type bridge
ip address add {NODE_ADDRESS}/24 dev node
ip link set node up
ip route add local {SERVICE_RANGE} dev lo
echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start
touch ready
exec sleep infinity
"""
_MAKE_SOCKETS = """
import socket, sys
channel = socket.socket(fileno=int(sys.argv[1]))
while kind := channel.recv(1):
    with socket.socket(type=kind[0]) as made:
        socket.send_fds(channel, [kind], [made.fileno()])
"""


def check_host():
    tools = ("git", "hostname", "ip", "ldd", "mount", "nsenter", "setpriv", "unshare")
    missing = [tool for tool in tools if not shutil.which(tool, path=SYSTEM_PATH)]
    assert not missing, f"the kubelet rig needs {', '.join(missing)}"
    trial = run_program(*_NEW_USERS, "--net", "--mount", "true", check=False)
    assert trial.returncode == 0, (
        f"this machine refuses the user namespaces that the kubelet rig needs: {trial.stderr.strip()}\n"
        "Most containers do, and Ubuntu does unless kernel.apparmor_restrict_unprivileged_userns is 0. "
        "A user other than root also needs newuidmap, and 65536 ids in /etc/subuid and /etc/subgid."
    )


def hand_over(folder):
    """Makes a folder the node's."""
    if _IS_ROOT:
        for path in (folder, *folder.rglob("*")):
            os.lchown(path, _SPARE_ID, _SPARE_ID)


class Namespaces:
    def __init__(self, machine, home):
        """`home` is the node's folder. It holds `bin/tini`."""
        self._machine = machine
        self._home = home
        self._env = {"PATH": f"{home}/bin:{SYSTEM_PATH}"}

    async def start(self):
        command = [*_NEW_USERS, "sh", "-c", _ONCE_MAPPED, "sh", "tini", "--", "sh", "-ec", _SET_UP]
        self._first = await self._start("namespaces", command)
        if _IS_ROOT:
            await waiting.until_ready(self._first, self._has_own_users)
            for ids in ("uid_map", "gid_map"):
                (self._proc / ids).write_text(f"0 {_SPARE_ID} 65536\n")
        await waiting.until_ready(self._first, self._is_set_up)
        self._channel, theirs = socket.socketpair()
        with theirs:
            command = [*self.on_network, sys.executable, "-c", _MAKE_SOCKETS, str(theirs.fileno())]
            self._maker = subprocess.Popen(command, pass_fds=[theirs.fileno()])

    def close(self):
        self._channel.close()
        self._maker.wait()

    @property
    def on_network(self):
        """Runs the command that follows on the node's network, but with the caller's files."""
        users = [] if _IS_ROOT else ["--user", "--preserve-credentials"]
        return ["nsenter", f"--target={self._first.pid}", "--net", *users]

    async def run_inside(self, program, *arguments):
        """Starts one of the node's programs, as the node's root."""
        enter = ["nsenter", f"--target={self._first.pid}", "--user", "--net", "--mount", "--uts", "--ipc"]
        enter.append(f"--pid={self._proc}/ns/pid_for_children")
        return await self._start(program, [*enter, program, *arguments])

    def socket(self, kind=socket.SOCK_STREAM):
        """A socket on the node's network. It stays there, whichever process uses it."""
        self._channel.send(bytes([kind]))
        _, [descriptor], _, _ = socket.recv_fds(self._channel, 1, 1)
        made = socket.socket(fileno=descriptor)
        made.setblocking(False)
        return made

    @property
    def _proc(self):
        return Path(f"/proc/{self._first.pid}")

    async def _start(self, name, command):
        log = self._machine.folder.logs / f"{name}.log"
        return await self._machine.processes.start(command, log, self._env, self._home)

    async def _has_own_users(self):
        return self._first.running and (self._proc / "ns/user").readlink() != _own_users()

    async def _is_set_up(self):
        return (self._home / "ready").exists()


def _own_users():
    return Path("/proc/self/ns/user").readlink()
