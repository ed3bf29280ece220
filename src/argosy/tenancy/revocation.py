"""A blocked resource keeps its last good objects, less the rights that have been withdrawn since.

These plans start from the live children and only ever take away, so they need no valid spec.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from argosy.argocd.application_status import REFRESH, state_of
from argosy.argocd.patching import unpatched
from argosy.core.apikinds import APP_PROJECT, NAMESPACE, ROLE_BINDING
from argosy.core.findings import Blocked
from argosy.core.marks import APP_LABEL, is_owned_by
from argosy.core.objects import Obj, annotations_of, api_kind_of, dig, labels_of, ref_of
from argosy.core.plan import Child, Edit, Plan
from argosy.core.world import World
from argosy.platform.model import PLATFORM_REF, PlatformSpec, TenancyRules, platform_of
from argosy.tenancy import metadata
from argosy.tenancy.apps import mirrored
from argosy.tenancy.grants import allows_repository, missing_grant, reserved_for
from argosy.tenancy.model import GRANTED_TO, XNamespace
from argosy.tenancy.projects import (
    HALT,
    PROJECT_DIGEST,
    Privilege,
    fence_digest,
    is_halted,
    kind_rules,
    privilege_of,
    sources_of,
    team_destination,
)
from argosy.tenancy.roles import BINDING_PREFIX, project_roles, role_bindings
from argosy.tenancy.teams.entitlement import Entitlement
from argosy.tenancy.teardown import applications_of, held_namespace, revoke_managed_by

if TYPE_CHECKING:
    from argosy.tenancy.on_clusters.revocation import Remains


def revoke_from_namespace(obj: Obj, world: World) -> Plan:
    namespace = held_namespace(obj, world)
    if namespace is None:
        return Plan()
    platform = platform_of(world)
    rules, name = platform.tenancy, ref_of(namespace).name
    team = None
    with suppress(Blocked):
        team = world.parsed(XNamespace, obj)
    reserved = reserved_for(name, platform, world) is not None

    plan = Plan(edits=revoke_metadata(obj, namespace, rules, world))
    granted_to = annotations_of(namespace).get(GRANTED_TO, "")
    uninvited = Entitlement.of_namespace(obj, world).suspended or (
        team and team.spec.managed_by != granted_to
    )
    if reserved or uninvited or reserved_for(granted_to, platform, world):
        plan.edits += revoke_managed_by(namespace)

    for live in world.children(ref_of(obj)):
        if api_kind_of(live) != ROLE_BINDING:
            continue
        left = standing_binding(live, obj, world)
        if left is None:
            plan.remove.append(ref_of(live))
        elif left is not live:
            plan.objects.append(Child(left, independent=True))
    return plan


def standing_binding(live: Obj, obj: Obj, world: World) -> Obj | None:
    """What is left of a RoleBinding of this XNamespace, on any cluster. Itself, if nothing is withdrawn."""
    platform, ref, name = platform_of(world), ref_of(live), ref_of(obj).name
    role, entitled = ref.name.removeprefix(BINDING_PREFIX), Entitlement.of_namespace(obj, world)
    if role == ref.name or (_awaits_its_platform([role], world) and not entitled.suspended):
        return live
    held = {role: [subject["name"] for subject in live.get("subjects", ())]}
    granted = {} if reserved_for(name, platform, world) else entitled.roles(held)
    left = next(iter(role_bindings(name, granted, platform.tenancy)), None)
    return live if left and all(left[field] == live[field] for field in ("subjects", "roleRef")) else left


def _awaits_its_platform(roles: Iterable[str], world: World, *, privileged: bool = False) -> bool:
    """Only a Platform can have granted this, and one that is missing, as in a restore, withdraws nothing."""
    missing = world.get(PLATFORM_REF) is None
    return missing and (privileged or not set(roles) <= platform_of(world).tenancy.roles.keys())


def _project_awaits_its_platform(project: Obj, world: World) -> bool:
    privileged = any(entry.get("namespace") == "*" for entry in project.get("destinations", ()))
    roles = (role["name"] for role in project.get("roles", ()))
    return _awaits_its_platform(roles, world, privileged=privileged)


def revoke_metadata(obj: Obj, namespace: Obj, rules: TenancyRules, world: World) -> list[Edit]:
    """What the file put on the Namespace, and the Platform has since forbidden."""
    written = metadata.written_labels(labels_of(obj), rules, world)
    denied = {
        "labels": list(metadata.denied_labels(ref_of(obj).name, written, rules)),
        "annotations": metadata.denied_annotations(annotations_of(obj), rules),
    }
    removals = {
        block: dict.fromkeys(copied)
        for block, keys in denied.items()
        if (copied := [key for key in keys if metadata.was_copied(block, key, obj, namespace)])
    }
    return [Edit(ref_of(namespace), {"metadata": removals})] if removals else []


def revoke_from_app(obj: Obj, world: World) -> Plan:
    plan = Plan()
    projects = {ref_of(c): unpatched(c) for c in world.children(ref_of(obj)) if api_kind_of(c) == APP_PROJECT}
    if on_clusters := next((each for each in projects.values() if APP_LABEL in labels_of(each)), None):
        return _revoke_on_clusters(obj, on_clusters, world)
    for application in applications_of(obj, world):
        ref = ref_of(application)
        destination = dig(application, "spec", "destination", "namespace")
        plan.status = {"destination": destination, **mirrored(state_of(application))}
        project = projects.get(APP_PROJECT.ref(ref.name, ref.namespace))
        if project is None or _project_awaits_its_platform(project["spec"], world):
            continue
        spec = _narrowed(obj, project["spec"], application["spec"], world)
        if is_halted(spec) and dig(application, "spec", "syncPolicy", "automated") is not None:
            plan.edits.append(Edit(ref, {"spec": {"syncPolicy": {"automated": None}}}))
        changed = any(value != project["spec"].get(key, []) for key, value in spec.items())
        if changed or is_halted(spec) != is_halted(project["spec"]):
            plan.objects.append(Child(APP_PROJECT.new(ref.name, ref.namespace, spec=spec)))
            marks = {PROJECT_DIGEST: fence_digest(spec), REFRESH: "normal"}
            plan.edits.append(Edit(ref, {"metadata": {"annotations": marks}}))
    return plan


def _revoke_on_clusters(obj: Obj, project: Obj, world: World) -> Plan:
    from argosy.tenancy.on_clusters.revocation import Remains  # It needs the fleet's model.

    plan, ref, spec = Plan(), ref_of(project), project["spec"]
    remains = Remains.of(obj, project, world)
    if not _project_awaits_its_platform(spec, world):
        spec = _narrowed(obj, spec, {"destination": {"namespace": remains.namespace}}, world, remains)
        plan.objects.append(
            Child(APP_PROJECT.new(ref.name, ref.namespace, labels={APP_LABEL: ref.name}, spec=spec))
        )
    remains.restrict(plan, spec, world)
    return plan


def _narrowed(
    obj: Obj, project: Obj, application: Obj, world: World, on_clusters: "Remains | None" = None
) -> Obj:
    platform = platform_of(world)
    rules, name = platform.tenancy, ref_of(obj).name
    namespace = dig(application, "destination", "namespace", default="")
    entitled = Entitlement.of_app(obj, namespace, world)
    held = {role["name"]: [g.strip('"') for g in role.get("groups", ())] for role in project.get("roles", ())}
    privilege = privilege_of(name, sources_of(application), rules)
    narrowed = {key: project.get(key, []) for key in ("description", "sourceRepos", "destinations")}
    narrowed |= kind_rules(name, privilege, project.get("clusterResourceWhitelist", []), rules, world)
    narrowed["roles"] = project_roles(
        name, entitled.roles(held), rules, on_clusters.applications if on_clusters else None
    )
    if entitled.suspended or (entitled.written is None and is_halted(project)):
        narrowed |= HALT
    if privilege is Privilege.NONE:
        granted, team = _standing_grant(name, namespace, platform, world, on_hub=on_clusters is None)
        allowed = on_clusters.destinations if on_clusters else [team_destination(namespace)]
        narrowed["destinations"] = [
            entry for entry in narrowed["destinations"] if granted and entry in allowed
        ]
        narrowed["sourceRepos"] = [
            url for url in narrowed["sourceRepos"] if allows_repository(url, team, rules)
        ]
    return narrowed


def _standing_grant(
    app: str, namespace: str, platform: PlatformSpec, world: World, *, on_hub: bool
) -> tuple[bool, str | None]:
    """Whether the app keeps its destination, and whose that is. Only a valid XNamespace withdraws it."""
    if not namespace or reserved_for(namespace, platform, world):
        return False, None
    try:
        team = world.resource(XNamespace, namespace)
        missing = missing_grant(app, namespace, team, world)
    except Blocked:
        return True, None
    moved = team is not None and (team.spec.clusters is None) != on_hub
    if team and moved and on_hub:  # The move may yet be refused.
        moved = not is_owned_by(world.get(NAMESPACE.ref(namespace)), team.ref)
    return not (moved or (missing and missing.fails_validation)), team.spec.owner.team if team else None
