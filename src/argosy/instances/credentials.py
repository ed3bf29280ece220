"""The Secrets of an instance: those that it generates once, and those that its spec names."""

import base64
import hmac
from collections.abc import Iterable, Iterator

from argosy.argocd.settings_keys import ARGOCD_SECRET
from argosy.argocd.workloads import (
    REDIS,
    REDIS_PASSWORD_KEY,
    REDIS_SECRET,
    REPO_SERVER,
    REPO_SERVER_TLS_SECRET,
)
from argosy.core.apikinds import SECRET
from argosy.core.fields import SecretKeyRef
from argosy.core.findings import Blocked, FieldPath, Finding
from argosy.core.objects import Ref, canonical_json, decode_data
from argosy.instances.context import Context
from argosy.instances.resolver import Endpoint

SIGNING_KEY = "server.secretkey"
_KEY_PAIR = ("tls.crt", "tls.key")


class Credentials:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.generated = {ARGOCD_SECRET: {SIGNING_KEY: self._kept(ARGOCD_SECRET, SIGNING_KEY)}}
        if context.spec.runs(REDIS):
            self.generated[REDIS_SECRET] = {REDIS_PASSWORD_KEY: self._kept(REDIS_SECRET, REDIS_PASSWORD_KEY)}

    def digest(self, keys: Iterable[tuple[str, str]]) -> str:
        """Changes with these values. It is keyed, so that whoever reads a Pod cannot test guesses."""
        values = [(self._live(name) | self.generated.get(name, {})).get(key, b"") for name, key in keys]
        key = self.generated[ARGOCD_SECRET][SIGNING_KEY]
        return hmac.new(key, canonical_json(["restart", values]).encode(), "sha256").hexdigest()[:16]

    def _kept(self, name: str, key: str) -> bytes:
        """A value that is there stays, whoever made it: a new signing key would log everyone out."""
        return self._live(name).get(key) or base64.b64encode(self._context.world.random_bytes(33), b"Aa")

    def _live(self, name: str) -> dict[str, bytes]:
        return decode_data(self._context.live(SECRET, name))


def named_secrets(context: Context) -> list[Ref]:
    return sorted({SECRET.ref(ref.name, context.namespace) for _, ref in _references(context)})


def missing_secrets(context: Context) -> Iterator[Finding]:
    for path, ref in _references(context):
        try:
            context.world.secret_text(context.namespace, ref, path)
        except Blocked as missing:
            yield from missing.findings


def _references(context: Context) -> Iterator[tuple[FieldPath, SecretKeyRef]]:
    spec = context.spec
    for workload, expose in ((REPO_SERVER, spec.repo_server.expose), (REDIS, spec.redis.expose)):
        if spec.runs(workload) and expose and expose.tls_secret_name:
            yield from _keys(("spec", workload.key, "expose", "tlsSecretName"), expose.tls_secret_name)
    has_certificate = bool(spec.repo_server.expose and spec.repo_server.expose.tls_secret_name)
    for workload in spec.running:
        for endpoint in context.endpoints(workload):
            yield from _endpoint_references(endpoint)
            if endpoint.ca_secret_ref and not endpoint.remote and not has_certificate:
                # Without one, the repo server makes up a certificate that no CA signed.
                yield from _keys(endpoint.path_of("ca_secret_ref"), REPO_SERVER_TLS_SECRET)


def _endpoint_references(endpoint: Endpoint) -> Iterator[tuple[FieldPath, SecretKeyRef]]:
    if endpoint.password_secret_ref and endpoint.remote:
        yield endpoint.path_of("password_secret_ref"), endpoint.password_secret_ref
    if endpoint.ca_secret_ref:
        yield endpoint.path_of("ca_secret_ref"), endpoint.ca_secret_ref
    if endpoint.sentinel and endpoint.sentinel.password_secret_ref:
        yield (*endpoint.path_of("sentinel"), "passwordSecretRef"), endpoint.sentinel.password_secret_ref
    if name := endpoint.client_certificate_secret_name:
        yield from _keys(endpoint.path_of("client_certificate_secret_name"), name)
    if name := endpoint.tls_secret_name:
        yield from _keys(endpoint.path_of("tls_secret_name"), name, ("tls.crt", "ca.crt"))


def _keys(
    path: FieldPath, name: str, keys: Iterable[str] = _KEY_PAIR
) -> list[tuple[FieldPath, SecretKeyRef]]:
    return [(path, SecretKeyRef.of(name=name, key=key)) for key in keys]
