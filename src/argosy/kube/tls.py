"""TLS contexts that trust what Go's client trusts, shared between all who ask for the same."""

import ssl
import tempfile
from functools import cache, lru_cache

# A context takes 20 kB, or 800 kB with the system's roots, so a fleet cannot keep one for each cluster.
_CONTEXTS_KEPT = 64


def client_context(
    ca_pem: str | None = None, *, insecure: bool = False, key_pair: tuple[str, str] | None = None
) -> ssl.SSLContext:
    """Without `ca_pem` it trusts the system's roots. Raises `ssl.SSLError` or `ValueError` for bad PEM.

    Do not change what it gives. Loading the roots takes 45 ms, so an event loop calls it in a thread.
    """
    return _kept_context(ca_pem, insecure, key_pair) if ca_pem or insecure or key_pair else _system_context()


def load_key_pair(context: ssl.SSLContext, certificate_pem: str, key_pem: str) -> None:
    """`ssl` reads keys only from files."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.write(f"{certificate_pem}\n{key_pem}")
        file.flush()
        # A password keeps OpenSSL from asking for one on the terminal.
        context.load_cert_chain(file.name, password="")


@cache
def _system_context() -> ssl.SSLContext:
    return _new_context(None, False, None)


def _new_context(ca_pem: str | None, insecure: bool, key_pair: tuple[str, str] | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Any certificate that is given ends a chain, an intermediate too.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.hostname_checks_common_name = False
    if insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    elif ca_pem:
        # `ssl` refuses all but ASCII, and bundles name their authorities in comments.
        context.load_verify_locations(cadata=ca_pem.encode("ascii", "ignore").decode())
    else:
        context.load_default_certs()
    if key_pair:
        load_key_pair(context, *key_pair)
    return context


_kept_context = lru_cache(_CONTEXTS_KEPT)(_new_context)
