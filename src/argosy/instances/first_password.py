"""The first admin password of an instance that starts with several servers.

A server makes one if it finds none. Two that start together each make their own, and the one that they
publish is then often not the one that they accept.
"""

import base64
from dataclasses import dataclass, field
from typing import ClassVar

from argosy.argocd.settings_keys import ARGOCD_SECRET
from argosy.argocd.workloads import SERVER
from argosy.core.apikinds import SECRET
from argosy.core.effects import Effect
from argosy.core.findings import Blocked, waiting
from argosy.core.marks import is_owned_by
from argosy.core.objects import Obj, decode_data, encode_data, ref_of, timestamp
from argosy.core.plan import Child, Edit, Plan
from argosy.core.world import Mode
from argosy.instances.context import Context
from argosy.instances.scaling import wanted_replicas

INITIAL_PASSWORD_SECRET = "argocd-initial-admin-secret"
_BCRYPT_COST = 10  # As Argo CD's own.


def first_password(context: Context) -> Plan:
    """Publishes a password, then stores its hash. Neither is held: users change one and delete the other."""
    settings = context.live(SECRET, ARGOCD_SECRET)
    if not _servers_would_race(context) or decode_data(settings).get("admin.password"):
        return Plan()
    published = context.live(SECRET, INITIAL_PASSWORD_SECRET)
    if published is None or settings is None:
        data = encode_data({"password": base64.b64encode(context.world.random_bytes(18), b"Aa")})
        secret = SECRET.new(INITIAL_PASSWORD_SECRET, context.namespace, type="Opaque", data=data)
        return Plan(objects=[Child(secret, if_absent=True)])
    password = decode_data(published).get("password")
    if not (password and is_owned_by(published, context.instance.ref)):
        return Plan()  # Left by an earlier install, and who knows to whom it is known.
    return Plan(edits=[_storing(context, settings, password)])


def _servers_would_race(context: Context) -> bool:
    return (
        context.world.mode is Mode.LIVE
        and context.spec.runs(SERVER)
        and (wanted_replicas(context.spec, SERVER) or 1) > 1
        and context.config.get("admin.enabled") != "false"
        and context.live(SERVER.api_kind, SERVER.name) is None
    )


@dataclass(frozen=True)
class _Hash(Effect[bytes]):
    """bcrypt is slow on purpose, so it runs off the event loop."""

    password: bytes = field(repr=False)

    remote: ClassVar[bool] = False

    async def run(self) -> bytes:
        import asyncio

        import bcrypt

        return await asyncio.to_thread(bcrypt.hashpw, self.password[:72], bcrypt.gensalt(_BCRYPT_COST, b"2a"))


def _storing(context: Context, settings: Obj, password: bytes) -> Edit:
    outcome = context.world.outcome(_Hash(password))
    if outcome.value is None:
        raise Blocked(
            waiting("", f"the first password is not hashed: {outcome.error}", "it is tried again soon")
        )
    data = encode_data({"admin.password": outcome.value, "admin.passwordMtime": timestamp(context.world.now)})
    unchanged = {"resourceVersion": settings["metadata"].get("resourceVersion")}
    return Edit(ref_of(settings), {"metadata": unchanged, "data": data})
