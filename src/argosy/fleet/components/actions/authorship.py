"""The admission policy by which the API server vouches for an action's author."""

from argosy.core.apikinds import ADMISSION_POLICY, ADMISSION_POLICY_BINDING
from argosy.core.findings import Blocked
from argosy.core.marks import GROUP
from argosy.core.objects import Obj, dig, ref_of, timestamp
from argosy.core.world import World
from argosy.fleet.components.rollout.state import after

NAME = "argosy-rollout-actions"
LAG = 2
"""Seconds that an API server may take to enforce a new policy."""

_IS_NEW = "request.operation == 'CREATE'"
_RULES = {
    f"!({_IS_NEW}) || object.spec.by.user == request.userInfo.username": (
        "spec.by.user is not the user who creates it; see `kubectl auth whoami`"
    ),
    f"!({_IS_NEW}) || object.spec.by.?groups.orValue([]).all(group, group in request.userInfo.groups)": (
        "spec.by.groups names a group that its creator is not in; see `kubectl auth whoami`"
    ),
    f"{_IS_NEW} || object.spec == oldObject.spec": "spec cannot be changed; create another RolloutAction",
}
_NARROWING = ("matchConditions", "matchResources", "paramKind", "paramRef")


def policy_objects() -> list[Obj]:
    """With every default written out, so that the stored ones can be compared with them."""
    actions = {
        "apiGroups": [GROUP],
        "apiVersions": ["*"],
        "operations": ["CREATE", "UPDATE"],
        "resources": ["rolloutactions"],
        "scope": "*",
    }
    everywhere = {"matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}}
    policy = {
        "failurePolicy": "Fail",
        "matchConstraints": everywhere | {"resourceRules": [actions]},
        "validations": [{"expression": rule, "message": message} for rule, message in _RULES.items()],
    }
    return [
        ADMISSION_POLICY.new(NAME, spec=policy),
        ADMISSION_POLICY_BINDING.new(NAME, spec={"policyName": NAME, "validationActions": ["Deny"]}),
    ]


def doubt(world: World, created: str) -> str:
    """Why an action that was created then might name anyone as its author. Empty if it cannot."""
    remedy = "install Argosy's present manifests, then act again"
    for wanted in policy_objects():
        ref = ref_of(wanted)
        try:
            stored = world.get(ref)
        except Blocked as unreadable:
            return f"{ref} cannot be read ({unreadable.findings[0].problem}); {remedy}"
        if stored is None:
            return f"{ref} is missing; {remedy}"
        spec = stored["spec"]
        if not wanted["spec"].items() <= spec.items() or any(spec.get(key) for key in _NARROWING):
            return f"{ref} was changed; {remedy}"
        if created < timestamp(after(dig(stored, "metadata", "creationTimestamp"), LAG)):
            return f"it was made before {ref} was in force; act again"
    return ""
