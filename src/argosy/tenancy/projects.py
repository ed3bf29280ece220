"""An app's AppProject: the fence within which Argo CD uses its own wide rights."""

from collections.abc import Iterable
from enum import Enum

from argosy.argocd.cluster_secret import IN_CLUSTER_SERVER
from argosy.core.apikinds import APP_PROJECT
from argosy.core.marks import API_VERSION, GROUP
from argosy.core.objects import ApiKind, Obj, dig, digest
from argosy.core.world import World
from argosy.platform.model import PrivilegedApp, TenancyRules, matches
from argosy.tenancy.grants import repository_identity
from argosy.tenancy.model import XArgoApp
from argosy.tenancy.roles import project_roles
from argosy.tenancy.teams.membership import granted_roles

PROJECT_DIGEST = "argosy.dev/project-digest"
HALT = {
    "syncWindows": [
        {"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": ["*"], "manualSync": True}
    ]
}
"""For a suspended team. It also stops a sync that is being retried, which could take in new commits."""

_BLUEPRINT = ApiKind(API_VERSION, "Blueprint")
_EVERY_KIND = {"group": "*", "kind": "*"}
TENANCY_KINDS = [{"group": GROUP, "kind": "XNamespace"}, {"group": GROUP, "kind": "XArgoApp"}]


class Privilege(Enum):
    NONE = "a team's app"
    TENANTS = "privileged by name alone: it syncs teams' files"
    FULL = "privileged, and pinned to its source"


def sources_of(application_spec: Obj) -> list[Obj]:
    return application_spec.get("sources") or [application_spec.get("source") or {}]


def privilege_of(app: str, sources: list[Obj], rules: TenancyRules) -> Privilege:
    entry = rules.privileged_app(app)
    if entry is None:
        return Privilege.NONE
    if entry.repo_url is None:
        return Privilege.TENANTS
    return Privilege.FULL if all(_is_pinned(source, entry) for source in sources) else Privilege.NONE


def _is_pinned(source: Obj, pin: PrivilegedApp) -> bool:
    return (
        repository_identity(source.get("repoURL", "")) == repository_identity(pin.repo_url or "")
        and (pin.path is None or source.get("path", "").strip("/") == pin.path.strip("/"))
        and pin.target_revision in (None, source.get("targetRevision"))
        # With a prefix, the pinned range would stand for other tags.
        and not (pin.target_revision and source.get("tagPrefix"))
    )


def team_destination(namespace: str) -> Obj:
    return {"server": IN_CLUSTER_SERVER, "namespace": namespace}


def allowed_destination(destination: Obj, privilege: Privilege) -> Obj:
    return destination if privilege is Privilege.NONE else destination | {"namespace": "*"}


def app_project(
    app: XArgoApp,
    repositories: Iterable[str],
    destinations: list[Obj],
    privilege: Privilege,
    rules: TenancyRules,
    world: World,
    applications: str | None = None,
) -> Obj:
    """`applications` is a glob for those that the roles are on. Default: the one of the app's name."""
    whitelist = [entry.dump() for entry in app.spec.cluster_resource_whitelist]
    granted = granted_roles(app, rules, world)
    spec = {
        "description": f"Holds the XArgoApp {app.name} and nothing else",
        "sourceRepos": sorted(set(repositories)),
        "destinations": destinations,
        **kind_rules(app.name, privilege, whitelist, rules, world),
        "roles": project_roles(app.name, granted, rules, applications),
    }
    return APP_PROJECT.new(app.name, rules.instance_namespace, spec=spec)


def is_halted(project_spec: Obj) -> bool:
    return bool(project_spec.get("syncWindows") == HALT["syncWindows"])


def fence_digest(project_spec: Obj) -> str:
    """Argo CD does not look at an app again when its project changes, so we ask it to when this does."""
    return digest({key: value for key, value in project_spec.items() if key != "roles"})


def kind_rules(
    app: str, privilege: Privilege, whitelist: list[Obj], rules: TenancyRules, world: World
) -> Obj:
    """Every list is written, empty or not: what we do not hold, others could fill in unnoticed."""
    cluster: list[Obj] = []
    namespaced: list[Obj] = []
    denied: list[Obj] = []
    if privilege is Privilege.FULL:
        cluster, namespaced = whitelist, [_EVERY_KIND]
    elif privilege is Privilege.TENANTS:
        defined = blueprint_kinds(world)
        known = [*TENANCY_KINDS, *(kind for kind, _ in defined)]
        cluster = [kind for kind in whitelist if kind in known]
        namespaced = [kind for kind, is_namespaced in defined if is_namespaced and kind in whitelist]
        denied = [] if namespaced else [_EVERY_KIND]
    else:
        namespaced = [_EVERY_KIND]
        in_force = (rule for rule in rules.denied_kinds if not matches(app, rule.except_apps))
        denied = [{"group": rule.group, "kind": rule.kind} for rule in in_force]
    return {
        "clusterResourceWhitelist": cluster,
        "namespaceResourceWhitelist": namespaced,
        "namespaceResourceBlacklist": denied,
    }


def blueprint_kinds(world: World) -> list[tuple[Obj, bool]]:
    """The kinds that Blueprints define, and whether each is namespaced."""
    blueprints = world.list(_BLUEPRINT) if world.serves(_BLUEPRINT) else []
    definitions = (dig(blueprint, "spec", "defines") for blueprint in blueprints)
    return [
        ({"group": defines.get("group"), "kind": defines.get("kind")}, defines.get("scope") != "Cluster")
        for defines in definitions
        if isinstance(defines, dict)
    ]
