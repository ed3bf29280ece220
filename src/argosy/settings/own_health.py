"""How Argo CD is to judge Argosy's own resources. Without a check, it would take every one for healthy."""

from argosy.argocd.customizations import Kinds
from argosy.core.apikinds import OWN_KINDS
from argosy.core.marks import GROUP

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
