"""What is wrong in an XArgoApp itself, or forbidden to it by the Platform."""

import re
from collections.abc import Iterator

from argosy.argocd.cluster_secret import IN_CLUSTER_SERVER
from argosy.argocd.repository_urls import breaks_ssh_command
from argosy.argocd.source_checks import source_findings
from argosy.core.fields import DNS_LABEL
from argosy.core.findings import Finding, error, warning
from argosy.core.marks import GROUP
from argosy.core.world import World
from argosy.platform.model import PlatformSpec, TenancyRules, matches, platform_of
from argosy.tenancy.delivery.applications import is_reserved_name
from argosy.tenancy.grants import DESTINATION, allows_repository, reserved_for
from argosy.tenancy.metadata import cluster_scoped_error
from argosy.tenancy.model import XArgoApp
from argosy.tenancy.projects import TENANCY_KINDS, Privilege, blueprint_kinds, privilege_of, sources_of
from argosy.tenancy.roles import check_roles

_NOT_BLUEPRINTS = (GROUP, "argoproj.io", "*.k8s.io", "*.kubernetes.io")
# The URL becomes a glob in the project, and must not climb out of a prefix that the Platform allows.
_TRICKY_URL = re.compile(r"[*?\[\]{}\\#]|^!|(^|[/:])(\.|%2e){2}(/|$)|%2f|%5c", re.IGNORECASE)
_PRIVILEGED_ONLY = "is for the Platform's privilegedApps alone"


def check_app(app: XArgoApp, world: World) -> Iterator[Finding]:
    platform = platform_of(world)
    rules, spec = platform.tenancy, app.spec
    if app.name == "default":
        yield error("metadata.name", "is the name of Argo CD's own project", "choose another", "Forbidden")
    if is_reserved_name(app.name):
        problem = "is like those that carry namespaces to other clusters"
        yield error("metadata.name", problem, "choose another", "Forbidden")
    if spec.sync_policy.automated.allow_empty:
        problem = "is true, but an app never prunes to nothing"
        remedy = "remove it; to delete all that the app deployed, use deletionPolicy: Delete"
        yield error("spec.syncPolicy.automated.allowEmpty", problem, remedy)
    for field, url in spec.repositories():
        if "${cluster." in url:
            yield error(field, "takes no placeholder", "name each repository in an entry of overrides")
        elif _TRICKY_URL.search(url):
            problem = "holds a wildcard, a bracket, '#' or '..'"
            yield error(field, problem, "write the repository's plain address")
        elif breaks_ssh_command(url):
            problem = "holds a quote, which Argo CD does not escape over SSH"
            yield error(field, problem, "use the repository's https:// URL")
    sources = ((("spec", *path), source) for path, source in spec.sources_by_path().items())
    yield from source_findings(sources, rules.instance_namespace, world)
    yield from check_roles(spec.roles or spec.groups, "roles" if spec.roles else "groups", rules)

    if rules.privileged_app(app.name):
        yield from _check_privileged_app(app, rules, world)
    else:
        yield from _check_team_destination(app, platform, world)
        yield from _check_team_app(app, rules)


def _check_privileged_app(app: XArgoApp, rules: TenancyRules, world: World) -> Iterator[Finding]:
    for field in app.spec.cluster_fields:
        problem = "is for a team's app, in a namespace that has `clusters`"
        yield error(("spec", field), problem, "remove it, or write a FleetComponent instead")
    privilege = privilege_of(app.name, sources_of(app.spec.argocd_sources()), rules)
    if privilege is Privilege.TENANTS:
        yield from _check_tenants_root(app, world)
    elif privilege is Privilege.NONE:
        problem = f"{app.name} is a privileged app, which the Platform pins to another source"
        yield error("metadata.name", problem, "choose another name, or use that source", "Forbidden")


def _check_team_destination(app: XArgoApp, platform: PlatformSpec, world: World) -> Iterator[Finding]:
    destination = app.spec.destination
    namespace = destination.namespace or app.name
    if destination.server not in (None, IN_CLUSTER_SERVER) or destination.name not in (None, "in-cluster"):
        field = "server" if destination.server else "name"
        yield error(f"spec.destination.{field}", _PRIVILEGED_ONLY, "remove it", "Forbidden")
    if not re.fullmatch(DNS_LABEL, namespace):
        yield error(DESTINATION, "is required, as the app's name is not a legal namespace", "add it")
    elif holder := reserved_for(namespace, platform, world):
        field = DESTINATION if destination.namespace else "metadata.name"
        remedy = "deploy to a namespace that an XNamespace grants"
        yield error(field, f"the namespace {namespace} is reserved for {holder}", remedy, "Forbidden")


def _check_team_app(app: XArgoApp, rules: TenancyRules) -> Iterator[Finding]:
    spec = app.spec
    if app.namespace:
        yield cluster_scoped_error(app, "remove it; spec.destination.namespace says where the app deploys")
    if spec.cluster_resource_whitelist:
        yield error("spec.clusterResourceWhitelist", _PRIVILEGED_ONLY, "remove it", "Forbidden")
    if spec.sync_policy.managed_namespace_metadata:
        remedy = "put the labels and annotations on the XNamespace"
        yield error("spec.syncPolicy.managedNamespaceMetadata", _PRIVILEGED_ONLY, remedy, "Forbidden")
    for field, url in spec.repositories():
        if not allows_repository(url, None, rules):
            remedy = f"use one that matches {' or '.join(rules.source_repos) or 'it'}"
            yield error(field, "is not among the Platform's sourceRepos", remedy, "Forbidden")


def _check_tenants_root(app: XArgoApp, world: World) -> Iterator[Finding]:
    known = [*TENANCY_KINDS, *(kind for kind, _ in blueprint_kinds(world))]
    for index, entry in enumerate(app.spec.cluster_resource_whitelist):
        path = ("spec", "clusterResourceWhitelist", index)
        if entry.dump() in known:
            continue
        if "*" in entry.group + entry.kind or "." not in entry.group or matches(entry.group, _NOT_BLUEPRINTS):
            problem = "an app that is privileged by name alone syncs only teams' and Blueprints' kinds"
            yield error(
                path, problem, "remove it, or pin the app to its repoURL in the Platform", "Forbidden"
            )
        else:
            problem = f"no Blueprint defines {entry.kind} in {entry.group}, so the app may not sync it yet"
            yield warning(path, problem, "add that Blueprint", "ReferenceNotFound")
