"""Repository URLs, as Argo CD compares them and as they are dialled."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

_SCP_FORM = re.compile(r"([^@/:]+@[^@/:]+):(.*)")
_PORTS = {"http": 80, "https": 443, "oci": 443, "": 443, "ssh": 22, "git": 9418}


class Address(NamedTuple):
    scheme: str
    """`ssh` for the form user@host:path too, and empty for the form host/path."""
    user: str | None
    host: str
    port: int
    path: str


def address_of(url: str) -> Address:
    """Raises `ValueError` if the host or port is malformed."""
    if match := _SCP_FORM.fullmatch(url):
        user, _, host = match[1].partition("@")
        return Address("ssh", user, host.lower(), 22, match[2])
    parts = urlsplit(url if "://" in url else f"//{url}")
    return Address(
        parts.scheme,
        parts.username,
        parts.hostname or "",
        parts.port or _PORTS.get(parts.scheme, 0),
        parts.path,
    )


def normalized(url: str) -> str:
    """Equal for the URLs that Argo CD takes for one. A final slash, a port and a user name all count."""
    url = url.strip().lower()
    if match := _SCP_FORM.fullmatch(url):
        url = f"{match[1]}/{match[2]}"
    return url.removesuffix(".git").removeprefix("ssh://")
