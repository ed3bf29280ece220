"""Moves a program onto loopback: the ports that it listens on, and the Services that it dials."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from argosy.sandbox.pods import CannotStart
from argosy.sandbox.ports import LOOPBACK


class ServicePort(NamedTuple):
    namespace: str
    name: str
    port: int

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}:{self.port}"


class _Location(NamedTuple):
    flag: str
    variable: str
    default: str


@dataclass(frozen=True)
class _Program:
    listeners: Mapping[str, str]  # flag -> default, a port or ":port"; the first is always opened
    locations: tuple[_Location, ...] = ()
    flags: tuple[str, ...] = ()


def _repo_server(flag: str, prefix: str) -> _Location:
    return _Location(flag, f"ARGOCD_{prefix}_REPO_SERVER", "argocd-repo-server:8081")


_REDIS = _Location("--redis", "REDIS_SERVER", "argocd-redis:6379")
_BIND = (f"--address={LOOPBACK}", f"--metrics-address={LOOPBACK}")
_PROGRAMS = {
    "argocd-server": _Program(
        {"--port": "8080", "--metrics-port": "8083"},
        (
            _repo_server("--repo-server", "SERVER"),
            _REDIS,
            _Location("--dex-server", "ARGOCD_SERVER_DEX_SERVER", "argocd-dex-server:5556"),
        ),
        _BIND,
    ),
    "argocd-repo-server": _Program({"--port": "8081", "--metrics-port": "8084"}, (_REDIS,), _BIND),
    "argocd-application-controller": _Program(
        {"--metrics-port": "8082"}, (_repo_server("--repo-server", "APPLICATION_CONTROLLER"), _REDIS)
    ),
    "argocd-applicationset-controller": _Program(
        {"--metrics-addr": ":8080", "--probe-addr": ":8081", "--webhook-addr": ":7000"},
        (_repo_server("--argocd-repo-server", "APPLICATIONSET_CONTROLLER"),),
        ("--enable-leader-election=false",),  # it would look for its namespace in the machine's /var/run
    ),
    "argocd-notifications": _Program(
        {"--metrics-port": "9001"}, (_repo_server("--argocd-repo-server", "NOTIFICATION_CONTROLLER"),)
    ),
    "argocd-dex": _Program({}, flags=("--disable-tls",)),  # else it writes its key into the machine's /tmp
}
_LISTENING = {"redis-server", *(name for name, program in _PROGRAMS.items() if program.listeners)}
_SERVICE_ADDRESS = re.compile(
    r"(?P<scheme>[a-z]+:///?)?(?!localhost:)(?P<name>[a-z][a-z0-9-]*)"
    r"(\.(?P<namespace>[a-z0-9-]+)(\.svc(\.cluster\.local\.?)?)?)?:(?P<port>\d+)(?P<path>/.*)?"
)


def program_name(words: list[str], env: Mapping[str, str]) -> str:
    name = PurePosixPath(words[0]).name
    return env.get("ARGOCD_BINARY_NAME", name) if name.startswith("argocd") else name


@dataclass(frozen=True)
class Network:
    """One Pod's view of the network."""

    namespace: str
    listen: Callable[[int], int]  # a port of the Pod -> the port on this machine
    dial: Callable[[ServicePort], int]

    def rewire(self, words: list[str], env: Mapping[str, str]) -> tuple[list[str], list[int]]:
        """The command line for this machine, and the ports of the Pod that it is to open."""
        name = program_name(words, env)
        if name == "redis-server":
            return self._rewire_redis(words)
        if name not in _PROGRAMS:
            _refuse_wrapped_server(words)
            return words, []
        program = _PROGRAMS[name]
        # Appended, as the last of a repeated flag wins.
        added, ports = list(program.flags), []
        for flag, default in program.listeners.items():
            ports.append(_port(flag, _value(words, flag) or default))
            host = f"{LOOPBACK}:" if ":" in default else ""
            added.append(f"{flag}={host}{self.listen(ports[-1])}")
        for flag, variable, default in program.locations:
            added.append(f"{flag}={self.locate(_value(words, flag) or env.get(variable) or default)}")
        return [*self._locate_sentinels(words), *added], ports

    def locate(self, address: str) -> str:
        """The loopback address for a Service's. Any other address stays."""
        match = _SERVICE_ADDRESS.fullmatch(address)
        if match is None:
            return address
        port = self.dial(ServicePort(match["namespace"] or self.namespace, match["name"], int(match["port"])))
        return f"{match['scheme'] or ''}{LOOPBACK}:{port}{match['path'] or ''}"

    def _locate_sentinels(self, words: list[str]) -> list[str]:
        located = list(words)
        for index, word in enumerate(words):
            if word.startswith("--sentinel="):
                located[index] = "--sentinel=" + self.locate(word.partition("=")[2])
            elif index and words[index - 1] == "--sentinel":
                located[index] = self.locate(word)
        return located

    def _rewire_redis(self, words: list[str]) -> tuple[list[str], list[int]]:
        added, ports = ["--bind", LOOPBACK], []
        for flag, default in (("--port", "6379"), ("--tls-port", "0")):
            # Redis also takes a flag and its value as one word.
            if port := _port(flag, _value(" ".join(words).split(), flag) or default):
                ports.append(port)
                added += [flag, str(self.listen(port))]
        return [*words, *added], ports


def _value(words: list[str], flag: str) -> str | None:
    value = None
    for word, following in zip(words, [*words[1:], None], strict=True):
        if word == flag:
            value = following
        elif word.startswith(f"{flag}="):
            value = word.partition("=")[2]
    return value


def _port(flag: str, value: str) -> int:
    port = value.rpartition(":")[2]
    if not port.isdecimal():
        raise CannotStart("CreateContainerError", f"{flag} is {value!r}, which names no port")
    return int(port)


def _refuse_wrapped_server(words: list[str]) -> None:
    """Behind a shell, a server would keep its usual port, on every interface of this machine."""
    for word in " ".join(words).split():
        if (name := PurePosixPath(word).name) in _LISTENING:
            raise CannotStart(
                "CreateContainerError", f"the sandbox runs {name} only as the container's own command"
            )
