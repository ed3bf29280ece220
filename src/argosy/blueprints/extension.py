"""Adds what Blueprints yield to the plan of a built-in kind."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

from argosy.blueprints import children, default_account, patches
from argosy.blueprints.expansion import Expansion, expand, spec_of
from argosy.blueprints.model import Blueprint
from argosy.blueprints.patch_records import Records
from argosy.blueprints.revisions import Revision, active_revision
from argosy.blueprints.travel import require_portable
from argosy.blueprints.values import violations
from argosy.core.findings import Blocked, Finding, Severity, conflict, did_you_mean, warning
from argosy.core.kind import Kind, planned
from argosy.core.model import Resource
from argosy.core.objects import ApiKind, Obj, Ref, dig, seniority
from argosy.core.openapi import OPEN
from argosy.core.plan import Plan
from argosy.core.world import Mode, World
from argosy.tenancy.model.travel import travels

R = TypeVar("R", bound=Resource)

_PARAMETERS = ("spec", "parameters")


def extended(kind: Kind[R]) -> Kind[R]:
    teardown = kind.teardown and patches.keeping_patches(kind.teardown)
    if teardown and kind.api_kind.kind == "XNamespace":
        teardown = default_account.releasing(teardown)
    return replace(
        kind,
        planner=partial(_plan, kind),
        while_blocked=patches.keeping_patches(kind.while_blocked),
        while_paused=kind.while_paused and patches.keeping_patches(kind.while_paused),
        teardown=teardown,
    )


def selects(revision: Revision, host: Resource) -> bool:
    selector = revision.spec.selector
    return selector is None or selector.selector.matches(host.metadata.labels)


def parameter_violations(revision: Revision, host: Resource) -> list[Finding]:
    """The map is shared between Blueprints, so a key that this one does not declare is no mistake."""
    if revision.schema is None:
        return []
    return violations(revision.schema | {OPEN: True}, spec_of(revision, host)["parameters"], _PARAMETERS)


def _plan(kind: Kind[R], host: R, world: World) -> Plan:
    plan = planned(lambda: kind.planner(host, world))
    revisions = _revisions_for(kind.api_kind, world)
    if not revisions and not _holds_more_than(plan, host):
        return plan
    selecting = {name: each for name, each in revisions.items() if selects(each, host)}
    seen = children.Observer(host.ref, world)
    yielded, answers, findings = _expand_all(selecting, host, world, seen)
    live = seen.live
    for name, clash in list(_clashes(plan, yielded, live)):
        findings.append(clash)
        yielded.pop(name, None)
    # Only a Blueprint that is there, and has an answer, can take its objects away.
    settled = yielded.keys() | (revisions.keys() - selecting.keys())
    plan.keep += [ref for ref, obj in live.items() if children.maker_of(obj) not in settled]
    findings += _left_behind({str(children.maker_of(obj)) for obj in live.values()} - revisions.keys(), world)
    answers |= {name: [] for name in revisions.keys() - selecting.keys()}
    try:
        findings += patches.Patching(host, world, revisions, answers, seen.owned).apply(plan)
    except Blocked as unsafe:
        raise Blocked(*plan.findings, *findings, *unsafe.findings) from None
    if not plan.blocked:
        findings += _add(plan, yielded, host, seen, world)
    plan.findings += (_harmless(finding) if world.mode is Mode.LIVE else finding for finding in findings)
    return plan


def _revisions_for(api_kind: ApiKind, world: World) -> dict[str, Revision]:
    """Oldest first."""
    revisions = {}
    for blueprint in sorted(world.lookup(Blueprint.api_kind(), None, _targets, api_kind.kind), key=seniority):
        revision = active_revision(blueprint, world)
        if revision and revision.spec.target == api_kind:
            revisions[blueprint["metadata"]["name"]] = revision
    return revisions


def _targets(blueprint: Obj) -> list[str]:
    return [str(dig(blueprint, "status", "target")), str(dig(blueprint, "spec", "extends"))]


def _holds_more_than(plan: Plan, host: Resource) -> bool:
    """Spares the look at its children where there is no Blueprint, and never was."""
    own = {(child.ref.api_kind.kind, child.ref.name) for child in plan.objects}
    inventory = host.status.get("inventory")
    if inventory is None:
        return bool(host.metadata.uid)
    if Records.stored_in(host.status).blueprints or (
        host.kind == "XNamespace" and default_account.is_held(host.status)
    ):
        return True
    return any((held["kind"], held["name"]) not in own for held in inventory if not held.get("patch"))


def _expand_all(
    revisions: Mapping[str, Revision], host: Resource, world: World, seen: children.Observer
) -> tuple[dict[str, Expansion], dict[str, patches.Rendered], list[Finding]]:
    yielded, answers, findings = {}, {}, list(_undeclared_parameters(list(revisions.values()), host))
    for name, revision in revisions.items():
        try:
            if wrong := parameter_violations(revision, host):
                raise Blocked(*(replace(one, problem=f"{one.problem} (Blueprint {name})") for one in wrong))
            merges = patches.rendered(name, revision, host, world)
            expansion = expand(name, revision, host, world, seen)
            require_portable(name, expansion, host, world)
            yielded[name], answers[name] = expansion, merges
        except Blocked as failed:
            findings += failed.findings
    return yielded, answers, findings


def _undeclared_parameters(revisions: list[Revision], host: Resource) -> Iterator[Finding]:
    schemas = [each.schema for each in revisions if each.schema]
    if schemas and not any(schema.get(OPEN) or "additionalProperties" in schema for schema in schemas):
        known = {key for schema in schemas for key in schema.get("properties", {})}
        for key in sorted(spec_of(revisions[0], host)["parameters"].keys() - known):
            yield warning(
                (*_PARAMETERS, key), "no Blueprint declares it", did_you_mean(key, known, "remove it")
            )


def _clashes(
    plan: Plan, yielded: Mapping[str, Expansion], live: Mapping[Ref, Obj]
) -> Iterator[tuple[str, Finding]]:
    """The kind's own objects win, then the Blueprint that made the live one, then the older."""
    claims = [(name, each.child.ref) for name, of in yielded.items() for each in (*of.made, *of.pending)]
    holders = {ref: f"Blueprint {name}" for name, ref in reversed(claims)}
    holders |= {ref: f"Blueprint {name}" for name, ref in claims if children.maker_of(live.get(ref)) == name}
    holders |= dict.fromkeys([*(c.ref for c in plan.objects), *(p.ref for p in plan.patches)], "Argosy")
    for name, ref in claims:
        if holders[ref] != f"Blueprint {name}":
            yield (
                name,
                conflict("", f"Blueprint {name} yields {ref}, which {holders[ref]} makes", "rename it"),
            )


def _left_behind(blueprints: Iterable[str], world: World) -> Iterator[Finding]:
    for name in sorted(blueprints):
        if world.get(Blueprint.api_kind().ref(name)) is None:
            problem = f"Blueprint {name} is gone, and its objects stay"
            yield warning("", problem, "create it again, or delete them", "BlueprintGone")


def _add(
    plan: Plan, yielded: Mapping[str, Expansion], host: Resource, seen: children.Observer, world: World
) -> list[Finding]:
    findings: list[Finding] = []
    for name, expansion in yielded.items():
        made = expansion.made
        plan.keep += expansion.kept
        # What travels needs its CRD there, not here.
        unserved = children.unserved(name, (m for m in made if not travels(host, m.child.ref, world)), world)
        findings += unserved.values()
        plan.objects += (each.child for each in made if each.step.api_kind not in unserved)
        plan.keep += (each.child.ref for each in made if each.step.api_kind in unserved)
    if world.mode is Mode.LIVE:
        # Only where the Blueprint asks for it: an added object may itself wait for its host to be ready.
        awaited = (each for of in yielded.values() for each in of.made if each.step.watches_cluster)
        failures, progress = seen.report(awaited, (each for of in yielded.values() for each in of.pending))
        findings += failures
        plan.progress = plan.progress or progress
    return findings


def _harmless(finding: Finding) -> Finding:
    """A Blueprint's trouble must not stop the kind's own pruning, which is how a right is withdrawn."""
    return replace(finding, severity=Severity.FAILURE) if finding.blocks else finding
