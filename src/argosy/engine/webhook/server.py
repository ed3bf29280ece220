"""Serves admission over TLS, and keeps the certificate and the registration with the API server current."""

import base64
import ssl
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime
from typing import Any

import structlog
from aiohttp import web

from argosy.core import marks
from argosy.core.apikinds import SECRET, VALIDATING_WEBHOOKS
from argosy.core.findings import Blocked
from argosy.core.kind import Kind
from argosy.core.objects import Obj, dig
from argosy.engine import metrics
from argosy.engine.backoff import backoff, wait_at_most
from argosy.engine.leadership import Leadership
from argosy.engine.registry import Registry
from argosy.engine.webhook import admission, draining
from argosy.engine.webhook.certificate import Certificate
from argosy.engine.world import Waiter
from argosy.kube.client import Client
from argosy.kube.errors import KubeError
from argosy.kube.tls import load_key_pair

log = structlog.get_logger()

_REGISTRATION = VALIDATING_WEBHOOKS.ref(marks.OPERATOR_NAME)
_CHECK_EXPIRY_SECONDS = 3600

_NEW, _OLD = (f"{name}.metadata.?annotations.orValue({{}})" for name in ("object", "oldObject"))
_USERS = f"!k.startsWith('{marks.GROUP}/')"
# So that a dead webhook blocks no delete, no finalizer edit and no pause.
_WORTH_CHECKING = " || ".join(
    (
        "oldObject == null",
        "object.?spec != oldObject.?spec",
        "object.metadata.?labels != oldObject.metadata.?labels",
        f"{_NEW}.exists(k, {_USERS} && (!(k in {_OLD}) || {_NEW}[k] != {_OLD}[k]))",
        f"{_OLD}.exists(k, {_USERS} && !(k in {_NEW}))",
    )
)


class Webhook:
    def __init__(
        self, registry: Registry, client: Client, leadership: Leadership, namespace: str, service_port: int
    ) -> None:
        self.registered = False
        """Whether the API server trusts the certificate that this replica serves."""
        self._registry = registry
        self._client = client
        self._leadership = leadership
        self._secret = SECRET.ref(marks.WEBHOOK_SECRET, namespace)
        self._service = {
            "namespace": namespace,
            "name": marks.WEBHOOK_SERVICE,
            "port": service_port,
            "path": admission.PATH,
        }
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._served: Certificate | None = None
        self._waiter = Waiter(registry.world)
        registry.kinds_changed = self._waiter.changed.set

    def serving(self, address: str, port: int) -> AbstractAsyncContextManager[None]:
        app = web.Application(client_max_size=admission.MAX_REQUEST_BYTES)
        app.router.add_post(admission.PATH, admission.Admission(self._registry).handle)
        return draining.serving(app, address, port, self._tls)

    def look_again(self) -> None:
        self._waiter.changed.set()

    async def keep_registered(self) -> None:
        failures = 0
        while True:
            try:
                await self._step()
                failures = 0
            except (KubeError, Blocked) as failed:
                log.warning("cannot register the webhook", error=str(failed))
                failures += 1
            await wait_at_most(backoff(failures) if failures else _CHECK_EXPIRY_SECONDS, self._waiter.changed)

    async def _step(self) -> None:
        secret, live = await self._waiter.read(
            lambda world: (world.get(self._secret), world.get(_REGISTRATION))
        )
        certificate, now = Certificate.stored_in(secret), datetime.now(UTC)
        leading = self._leadership.won.is_set()
        if leading and (certificate is None or certificate.is_due(now)):
            await self._store(
                Certificate.issue(f"{marks.WEBHOOK_SERVICE}.{self._secret.namespace}.svc", now, certificate),
                secret,
            )
            return
        if certificate is None:
            return
        hooks = dig(live, "webhooks", default=[{}])
        trusted = base64.b64decode(dig(hooks[0], "clientConfig", "caBundle", default="")).decode(
            errors="replace"
        )
        # A renewed certificate is served only once the API server trusts it.
        if self._served is None or (certificate != self._served and certificate.pem in trusted):
            load_key_pair(self._tls, certificate.pem, certificate.key_pem)
            self._served = certificate
            metrics.CERTIFICATE_EXPIRY.set(certificate.expiry.timestamp())
        wanted = _hook(self._registry.kinds.values(), self._service, certificate.bundle)
        # Only our own keys: some clouds add a namespace selector to every webhook.
        current = all(hooks[0].get(key, []) == value for key, value in wanted.items())
        self.registered = self._served.pem in trusted and (current or self.registered or not leading)
        if leading and not current:
            await self._register(wanted, live)

    async def _store(self, certificate: Certificate, secret: Obj | None) -> None:
        stored = SECRET.new(
            self._secret.name, self._secret.namespace, type="kubernetes.io/tls", data=certificate.data()
        )
        await (
            self._client.update({**secret, "data": stored["data"]}) if secret else self._client.create(stored)
        )
        log.info("webhook certificate issued", expiry=certificate.expiry.isoformat())

    async def _register(self, hook: Obj, live: Obj | None) -> None:
        if live:
            await self._client.update({**live, "webhooks": [hook]})
        else:
            await self._client.create(VALIDATING_WEBHOOKS.new(_REGISTRATION.name, webhooks=[hook]))


def _hook(kinds: Iterable[Kind[Any]], service: Obj, bundle: str) -> Obj:
    rules = [
        {
            "apiGroups": [kind.api_kind.group],
            "apiVersions": ["*"],
            "operations": ["CREATE", "UPDATE"],
            "resources": [kind.plural],
            "scope": "*",
        }
        for kind in sorted(kinds, key=lambda kind: kind.crd_name)
        if not kind.ephemeral
    ]
    return {
        "name": f"validate.{marks.GROUP}",
        "clientConfig": {"service": service, "caBundle": base64.b64encode(bundle.encode()).decode()},
        "rules": rules,
        "matchConditions": [{"name": "users-change", "expression": _WORTH_CHECKING}],
        "failurePolicy": "Fail",
        "sideEffects": "None",
        "timeoutSeconds": admission.TIMEOUT_SECONDS,
        "admissionReviewVersions": ["v1"],
    }
