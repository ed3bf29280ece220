"""Which namespaces can be a team's, and which apps may deploy there."""

from argosy.argocd.repository_urls import without_user_name
from argosy.core.apikinds import NAMESPACE
from argosy.core.findings import Finding, conflict, waiting
from argosy.core.marks import RELEASED_BY, is_owned_by
from argosy.core.objects import annotations_of
from argosy.core.world import Mode, World
from argosy.platform.model import PlatformSpec, TenancyRules, matches
from argosy.tenancy.model import XNamespace

DESTINATION = "spec.destination.namespace"


def reserved_for(namespace: str, platform: PlatformSpec, world: World) -> str | None:
    """Whose a namespace is, if it can never be a team's."""
    if namespace.startswith("kube-"):
        return "Kubernetes"
    if namespace == world.operator_namespace:
        return "Argosy"
    if namespace == platform.tenancy.instance_namespace or platform.trusts(namespace):
        return "the platform"
    return None


def missing_grant(app: str, namespace: str, team: XNamespace | None, world: World) -> Finding | None:
    """A conflict if `team`, the namespace's, refuses the app; only waiting, if it may yet be let in."""
    live = None if world.offline else world.get(NAMESPACE.ref(namespace))
    if team is None:
        problem = f"no XNamespace grants the namespace {namespace}"
        remedy = "add one, or name the team's namespace here"
        given_up = RELEASED_BY in annotations_of(live)
        return (conflict if given_up else waiting)(DESTINATION, problem, remedy, "NotGranted")
    if not _grants(team, app, world):
        problem = f"XNamespace {namespace} does not grant the app {app}"
        return conflict(DESTINATION, problem, f'its team must add "{app}" to its spec.apps', "NotGranted")
    # Claiming a Namespace grants nothing; holding it does. On other clusters, each is judged by itself.
    if team.spec.clusters is not None:
        return None
    if (live is not None or world.mode is Mode.LIVE) and not is_owned_by(live, team.ref):
        problem = f"XNamespace {namespace} does not hold its Namespace yet"
        return waiting(DESTINATION, problem, "see its status if this lasts", "NamespaceNotReady")
    return None


def _grants(team: XNamespace, app: str, world: World) -> bool:
    if app == team.name or app in team.spec.apps:
        return True
    if not matches(app, team.spec.apps):
        return False
    # `shop-*` is not meant for the app of another team whose namespace is `shop-floor`.
    namesake = world.resource(XNamespace, app)
    return namesake is None or namesake.spec.owner.team == team.spec.owner.team


def allows_repository(url: str, team: str | None, rules: TenancyRules) -> bool:
    """With no team, whether it is allowed for some team."""
    if team is not None and "*" in team:
        # In the glob it would be a wildcard. No URL holds a space.
        team = " "
    globs = (glob.replace("${team}", team or "*") for glob in rules.source_repos)
    return matches(repository_identity(url), map(repository_identity, globs))


def repository_identity(url: str) -> str:
    return without_user_name(url).lower().removeprefix("oci://").removesuffix("/").removesuffix(".git")
