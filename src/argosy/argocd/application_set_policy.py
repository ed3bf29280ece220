"""What Argo CD's ApplicationSet controller does with a set that asks for the policy create-update."""

from typing import NamedTuple

from argosy.argocd.settings_keys import PARAMS_CM
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.objects import dig
from argosy.core.world import World

POLICY = "applicationsetcontroller.policy"
OVERRIDE = "applicationsetcontroller.enable.policy.override"
REMEDY = f'remove that key from {PARAMS_CM}, or set {OVERRIDE} to "true"'


class Policy(NamedTuple):
    name: str

    @property
    def updates(self) -> bool:
        return self.name not in ("create-only", "create-delete")

    @property
    def deletes(self) -> bool:
        """Whether it deletes an Application as soon as the set no longer generates it."""
        return self.name in ("sync", "create-delete")

    def __str__(self) -> str:
        return f"{POLICY} is {self.name}"


def policy_in(world: World, namespace: str, own: str | None = "create-update") -> Policy:
    """The set's own counts unless the controller has one, or is told that sets may not override it."""
    params = dig(world.get(CONFIG_MAP.ref(PARAMS_CM, namespace)), "data", default={})
    name = params.get(POLICY, "")
    overridable = {"true": True, "false": False}.get(params.get(OVERRIDE, "").lower(), not name)
    return Policy(own if overridable and own else name or "sync")
