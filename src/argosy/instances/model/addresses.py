"""An address as people write it: `host`, `host:port`, `[::1]:port` or a URL."""

import ipaddress
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

_HOST_NAME = re.compile(r"[a-z0-9_]([-a-z0-9_.]{0,251}[a-z0-9.])?")
_HOW = "write host:port or a URL, with an IPv6 address in brackets"


class Protocol(NamedTuple):
    default_port: int
    schemes: Mapping[str, bool]
    """Whether each scheme means TLS."""
    has_databases: bool = False


REPO_SERVER_PROTOCOL = Protocol(8081, {"https": True, "grpcs": True, "http": False, "grpc": False})
DEX_PROTOCOL = Protocol(5556, {"https": True, "http": False})
REDIS_PROTOCOL = Protocol(6379, {"rediss": True, "redis": False}, has_databases=True)
SENTINEL_PROTOCOL = Protocol(26379, {})


class Address(NamedTuple):
    """What the text does not say is None."""

    host_port: str
    tls: bool | None = None
    username: str | None = None
    database: int | None = None


def parse_address(text: str, protocol: Protocol) -> Address:
    """No error repeats the text, which may hold a password."""
    text = text.strip()
    try:
        url = urlsplit(text if "://" in text else f"//{text}")
        port = url.port
    except ValueError:
        raise ValueError(f"is not an address; {_HOW}") from None
    if url.password is not None:
        raise ValueError("holds a password; put that in a Secret, and name it in passwordSecretRef")
    if url.scheme and url.scheme not in protocol.schemes:
        schemes = "".join(f" or {scheme}://" for scheme in protocol.schemes)
        raise ValueError(f"has a scheme that does not fit; write host:port{schemes}")
    path = url.path.strip("/")
    if url.query or url.fragment or ((path or url.username) and not protocol.has_databases):
        raise ValueError("holds more than Argo CD can use; keep only the scheme, host and port")
    if not re.fullmatch("[0-9]{0,4}", path):
        raise ValueError("has a path that is not a database; end it with a number, like /2")
    if port == 0:
        raise ValueError("has port 0; write a port from 1 to 65535")
    port = port or {"https": 443, "http": 80}.get(url.scheme, protocol.default_port)
    return Address(
        host_port=f"{_host(url.hostname or '')}:{port}",
        tls=protocol.schemes.get(url.scheme),
        username=unquote(url.username) if url.username else None,
        database=int(path) if path else None,
    )


def _host(host: str) -> str:
    if _HOST_NAME.fullmatch(host):
        return host
    if re.fullmatch("[0-9a-f:.]+", host):  # No zone: it may be any text, and means nothing in a Pod.
        with suppress(ValueError):
            return f"[{ipaddress.IPv6Address(host)}]"
    raise ValueError(f"has no legal host; {_HOW}")
