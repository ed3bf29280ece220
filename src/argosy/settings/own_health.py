"""How Argo CD is to judge Argosy's own resources. Without a check, it would take every one for healthy."""

from collections.abc import Iterable

from argosy.argocd.customizations import Kinds
from argosy.core.apikinds import OWN_KINDS
from argosy.core.marks import GROUP
from argosy.core.world import World
from argosy.platform.model import platform_of

# Each by name: a wildcard would compete with users' own wildcards, and an exact check beats those.
CHECKED_KINDS = tuple(Kinds(GROUP, kind) for kind in OWN_KINDS)

READY_CONDITION_CHECK = """\
if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
  return {status = "Progressing", message = "Waiting for Argosy"}
end
local holds, message = {}, "Waiting for Argosy"
for _, condition in ipairs(obj.status.conditions or {}) do
  holds[condition.type] = condition.status == "True"
  if condition.type == "Ready" then message = condition.message end
end
local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
return {status = status or "Progressing", message = message}
"""

_TEAMS_APPS_CHECK = """\
local roots, outcomes = %s, %s
local judged = obj.status ~= nil and obj.status.observedGeneration == obj.metadata.generation
for _, condition in ipairs(judged and not roots[obj.metadata.name] and obj.status.conditions or {}) do
  if condition.type == "Ready" and outcomes[condition.reason] then
    return {status = "Healthy", message = "Left to its team (rootFollowsApps): " .. (condition.message or "")}
  end
end
"""


def own_checks(world: World, namespace: str) -> dict[Kinds, str]:
    """For the Argo CD in this namespace, the script for each of Argosy's kinds."""
    checks = dict.fromkeys(CHECKED_KINDS, READY_CONDITION_CHECK)
    rules = platform_of(world).tenancy
    if rules.root_follows_apps is False and namespace == rules.instance_namespace:
        # Only here: most commands that read settings need no model of tenancy.
        from argosy.tenancy.model import OUTCOME_REASONS

        roots = _lua_set(app.name for app in rules.privileged_apps)
        exception = _TEAMS_APPS_CHECK % (roots, _lua_set([*OUTCOME_REASONS, "Paused"]))
        checks[Kinds(GROUP, "XArgoApp")] = exception + READY_CONDITION_CHECK
    return checks


def _lua_set(names: Iterable[str]) -> str:
    """The names are DNS labels and reasons, which need no escaping."""
    return "{" + ", ".join(f'["{name}"] = true' for name in sorted(names)) + "}"
