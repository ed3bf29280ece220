"""A component's RolloutPolicy, which takes the place of its `rollout`.

The last good one is kept in the rollout's state. So a rollout that has begun ends by its rules, whatever
becomes of the policy, and the commands need no right to read policies.
"""

from collections.abc import Iterator
from functools import lru_cache

import msgspec

from argosy.core.findings import Blocked, Finding, error, waiting
from argosy.core.objects import canonical_json
from argosy.core.parsing import parse
from argosy.core.plan import Plan
from argosy.core.world import World
from argosy.fleet.components.checks import rules_findings
from argosy.fleet.components.model import FleetComponent, FleetComponentSpec, Rollout, RolloutPolicy
from argosy.fleet.components.rollout.state import State

MAX_POLICY = 50_000
"""Bytes. The copy is part of an annotation."""


def check(policy: RolloutPolicy, world: World) -> Iterator[Finding]:
    if (size := len(_text_of(policy).encode())) > MAX_POLICY:
        problem = f"takes {size} bytes, and the limit is {MAX_POLICY}"
        yield error("spec", problem, "select clusters by labels instead of names")
    else:
        yield from rules_findings(policy.spec, ("spec",))


def plan(policy: RolloutPolicy, world: World) -> Plan:
    return Plan(summary="Components may use it")


def read_into(state: State, component: FleetComponent, world: World) -> Finding | None:
    """Why no new rollout may start, if the policy is at fault."""
    name = component.spec.rollout_policy
    try:
        state.record.policy = _read(name, component.namespace, world) if name else ""
    except Blocked as unusable:
        if not state.record.policy:
            raise
        return unusable.findings[0]
    return None


def in_force(spec: FleetComponentSpec, state: State) -> FleetComponentSpec:
    """The spec, with the policy that was last read as its `rollout`."""
    if spec.rollout_policy and state.record.policy:
        return spec.model_copy(update={"rollout": _rules_in(state.record.policy)})
    return spec


def _read(name: str, namespace: str, world: World) -> str:
    field, effect = "spec.rolloutPolicy", "so no new rollout starts"
    obj = world.get(RolloutPolicy.api_kind().ref(name, namespace))
    if obj is None:
        raise Blocked(waiting(field, f"RolloutPolicy {name} does not exist, {effect}", "create it"))
    try:
        policy = world.parsed(RolloutPolicy, obj)
        if faults := [finding for finding in check(policy, world) if finding.blocks]:
            raise Blocked(*faults)
    except Blocked as invalid:
        problem = f"RolloutPolicy {name} is invalid ({invalid.findings[0]}), {effect}"
        raise Blocked(waiting(field, problem, "fix that first", "ReferenceInvalid")) from None
    return _text_of(policy)


def _text_of(policy: RolloutPolicy) -> str:
    return canonical_json(policy.spec.model_dump(mode="json", by_alias=True, exclude_defaults=True))


@lru_cache(maxsize=64)
def _rules_in(text: str) -> Rollout:
    return parse(Rollout, msgspec.json.decode(text, type=dict))
