"""Breaks the engine of an operator that has this folder on its path, to show that the suite can fail."""

from argosy.engine.reconcile import Reconcile
from argosy.engine.world import LiveWorld

_get = LiveWorld.get
_first_seen = {}


async def _never_prune(self, surplus, *, in_turn):
    return None


def _blind_to_the_first_redis_password(self, ref):
    obj = _get(self, ref)
    is_password = obj and (ref.api_kind.kind, ref.name) == ("Secret", "argocd-redis")
    return (
        {**obj, "data": {}}
        if is_password and _first_seen.setdefault(ref, obj["data"]) == obj["data"]
        else obj
    )


Reconcile._prune = _never_prune
LiveWorld.get = _blind_to_the_first_redis_password
