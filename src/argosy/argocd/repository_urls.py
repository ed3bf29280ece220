"""Repository URLs, as Argo CD compares them and as they are dialled."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

_SCP_FORM = re.compile(r"([^@/:]+@[^@/:]+):(.*)")
_PORTS = {"http": 80, "https": 443, "oci": 443, "": 443, "ssh": 22, "git": 9418, "socks5": 1080}
_WITH_USER = re.compile(r"(?P<scheme>https?://)(?P<user>[-\w.]+)@(?P<host>[^/@]+)(?P<path>/.*)?", re.ASCII)
_FIXED_USERS = ("git", "oauth2", "x-access-token", "x-token-auth")
_MAX_BITBUCKET_USER = 30
_MAX_AZURE_ORGANISATION = 50


class Address(NamedTuple):
    scheme: str
    """`ssh` for the form user@host:path too, and empty for the form host/path."""
    user: str | None
    host: str
    port: int
    path: str
    """As the server gets it: only HTTP keeps a URL's percent escapes."""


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
        unquote(parts.path) if parts.scheme in ("ssh", "git") else parts.path,
    )


def normalized(url: str) -> str:
    """Equal for the URLs that Argo CD takes for one. A final slash, a port and a user name all count."""
    url = url.strip().lower()
    if match := _SCP_FORM.fullmatch(url):
        url = f"{match[1]}/{match[2]}"
    return url.removesuffix(".git").removeprefix("ssh://")


def without_user_name(url: str) -> str:
    """An HTTP URL without a user name that is surely no token. Whatever may be one stays in it.

    Azure DevOps prints the organisation there, which the path repeats; where a prefix has no path, its tokens
    are too long for that name. Bitbucket prints an account, and takes no token in its place.
    """
    match = _WITH_USER.fullmatch(url)
    if match is None:
        return url
    user, host, path = match["user"].lower(), match["host"].lower(), match["path"] or ""
    is_bitbucket = host == "bitbucket.org" or path.startswith("/scm/")
    is_public = user in (*_FIXED_USERS, host.partition(".")[0]) or f"{path.lower()}/".startswith(f"/{user}/")
    is_organisation = host == "dev.azure.com" and path in ("", "/") and len(user) <= _MAX_AZURE_ORGANISATION
    if is_public or is_organisation or (is_bitbucket and len(user) <= _MAX_BITBUCKET_USER):
        return f"{match['scheme']}{match['host']}{path}"
    return url


def breaks_ssh_command(url: str) -> bool:
    """Argo CD puts an SSH URL's path between quotes in the server's command, and escapes none in it."""
    try:
        return "'" in unquote(url) and (address := address_of(url)).scheme == "ssh" and "'" in address.path
    except ValueError:
        return False


def chart_registry_url(url: str, *, is_prefix: bool = False) -> str:
    """Every version of Argo CD knows a registry of charts by its lack of a scheme.

    It appends `/CHART`, and Helm refuses a double slash. Only a prefix of URLs keeps its final one.
    """
    url = url.removeprefix("oci://")
    return url if is_prefix or "://" in url else url.rstrip("/")


def is_unparsable_registry(url: str) -> bool:
    """Whether Go refuses this `host:port/path`. It reads the host as a scheme, which starts with a letter."""
    host, colon, _ = url.partition("/")[0].rpartition(":")
    return bool(colon) and not re.fullmatch(r"[A-Za-z][-+.A-Za-z0-9]*", host)
