"""Breaks the engine of an operator that has this folder on its path, to show that the suite can fail."""

from argosy.core.objects import Ref
from argosy.engine.holdings import Holdings
from argosy.engine.live_world import LiveWorld

_get = LiveWorld.get


async def _never_prune(self, surplus, *, in_turn):
    return None


def _blind_to_the_redis_password(self, ref: Ref):
    secret = _get(self, ref)
    if secret and (ref.api_kind.kind, ref.name) == ("Secret", "argocd-redis") and not _blinded:
        _blinded.append(ref)
        return {**secret, "data": {}}
    return secret


_blinded = []
Holdings.prune = _never_prune
LiveWorld.get = _blind_to_the_redis_password
