"""The plans of Repository and RepositoryCredentials: the Secrets by which Argo CD knows them."""

from collections.abc import Iterator
from typing import get_args

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.repository_secret import SecretType, fields_of, identity_of, repository_secret
from argosy.argocd.repository_urls import chart_registry_url
from argosy.core.apikinds import SECRET
from argosy.core.findings import Blocked, Finding, conflict, warning
from argosy.core.marks import ADOPT, OWNED_BY, OWNER_LABEL, is_owned_by
from argosy.core.names import unique_name
from argosy.core.objects import Obj, Ref, annotations_of, canonical_json, labels_of, ref_of, seniority
from argosy.core.plan import Child, Edit, Plan
from argosy.core.selectors import Requirement, Selector
from argosy.core.world import World
from argosy.settings.argocd import ArgoCd
from argosy.settings.compatibility import compatible_condition, settings_status, unmet
from argosy.settings.model.repository import Repository, RepositoryCredentials
from argosy.settings.repositories.checks import access_findings, needs_of, url_of
from argosy.settings.repositories.fields import for_charts, key_advice, plain_fields, secret_fields
from argosy.settings.repositories.reachability import add_reachability

Resource = Repository | RepositoryCredentials

RETIRED_FOR = "argosy.dev/retired-for"
"""On a hand-made Secret: the UID of the resource that took its place."""


def check_access(resource: Resource, world: World) -> Iterator[Finding]:
    return access_findings(resource.spec)


def plan_access(resource: Resource, world: World) -> Plan:
    argocd, fields = ArgoCd(world, resource.namespace), plain_fields(resource.spec)
    secret_type: SecretType = "repository" if isinstance(resource, Repository) else "repo-creds"
    if secret_type == "repository" and resource.spec.type == "helm":
        fields.setdefault("name", resource.name)
    ref = _secret_ref(secret_type, fields, resource.namespace)
    twins = _foreign_twins(secret_type, fields, resource.namespace, world)
    plan = Plan(
        findings=[*unmet(needs_of(resource.spec), argocd.version), *_rivals(resource, ref, twins, world)]
    )
    plan.conditions.append(compatible_condition(plan.findings, argocd.version))
    try:
        fields |= secret_fields(resource.spec, resource.namespace, world)
    except Blocked as missing:
        plan.findings += missing.findings
    if plan.blocked:
        return plan
    plan.objects.append(Child(repository_secret(ref.name, ref.namespace, secret_type, fields)))
    if resource.spec.type == "oci":
        plan.objects += _chart_secret(
            secret_type, for_charts(resource.spec, fields), resource.namespace, world
        )
    for twin in filter(_is_offered, twins):
        _retire(plan, twin, resource)
    plan.findings += [*argocd.absence(), *(() if world.offline else key_advice(fields))]
    plan.status = settings_status(argocd.version, (f"{ref.name}/{key}" for key in fields))
    plan.summary = f"Argo CD has it in Secret {ref.name}"
    if isinstance(resource, Repository) and not plan.blocked:
        add_reachability(plan, resource, fields, world)
    return plan


def _secret_ref(secret_type: SecretType, fields: dict[str, str], namespace: str) -> Ref:
    """Named after what it is for, so that of two resources for one URL only one can hold it."""
    return SECRET.ref(unique_name(secret_type, *identity_of(fields)), namespace)


def _chart_secret(
    secret_type: SecretType, fields: dict[str, str], namespace: str, world: World
) -> list[Child]:
    """A second Secret, for the charts at an `oci://` URL. It gives way to one that is meant for them."""
    meant = world.get(_secret_ref(secret_type, fields, namespace))
    if meant or _foreign_twins(secret_type, fields, namespace, world):
        return []
    name = unique_name(f"{secret_type}-charts", *identity_of(fields))
    return [Child(repository_secret(name, namespace, secret_type, fields))]


def _foreign_twins(
    secret_type: SecretType, fields: dict[str, str], namespace: str, world: World
) -> list[Obj]:
    identity = (secret_type, *identity_of(fields))
    return world.shared(_foreign_secrets, namespace, lambda secrets: secrets.get(identity, []))


def _foreign_secrets(world: World, namespace: str) -> dict[tuple[str, str, str], list[Obj]]:
    """Those that Argosy did not make, by their type, URL and project."""
    secrets: dict[tuple[str, str, str], list[Obj]] = {}
    for secret_type in get_args(SecretType):
        foreign = (Requirement(TYPE_LABEL, "In", (secret_type,)), Requirement(OWNER_LABEL, "DoesNotExist"))
        for secret in world.list(SECRET, namespace, Selector(foreign)):
            secrets.setdefault((secret_type, *identity_of(fields_of(secret))), []).append(secret)
    return secrets


def _is_offered(secret: Obj) -> bool:
    return annotations_of(secret).get(ADOPT) == "true"


def _retire(plan: Plan, twin: Obj, resource: Resource) -> None:
    """Only once for a resource, or a Secret that is synced from git would be fought over for ever."""
    if annotations_of(twin).get(RETIRED_FOR) == resource.metadata.uid:
        problem = f"Secret {twin['metadata']['name']} was retired but is back, and Argo CD may use either"
        remedy = f"remove its label {TYPE_LABEL} and {ADOPT} where it comes from, such as git"
        plan.findings.append(warning(url_of(resource.spec)[0], problem, remedy, "RetiredSecretReturned"))
    else:
        change = {
            "labels": {TYPE_LABEL: None},
            "annotations": {ADOPT: None, RETIRED_FOR: resource.metadata.uid},
        }
        plan.edits.append(Edit(ref_of(twin), {"metadata": change}))


def _rivals(resource: Resource, ref: Ref, twins: list[Obj], world: World) -> Iterator[Finding]:
    field, same = url_of(resource.spec)[0], "is for the same URL, as Argo CD compares them"
    secret = world.get(ref)
    if is_owned_by(secret, resource.ref):
        return
    for twin in twins:
        if not _is_offered(twin):
            remedy = f'delete that, or annotate it with {ADOPT}="true" to have it retired'
            yield conflict(field, f"Secret {twin['metadata']['name']} {same}", remedy)
    holder = (
        annotations_of(secret).get(OWNED_BY) if OWNER_LABEL in labels_of(secret) else _elder(resource, world)
    )
    if holder:
        yield conflict(field, f"{holder} {same}", "keep only one of them")


def _elder(resource: Resource, world: World) -> str | None:
    key = canonical_json(identity_of(plain_fields(resource.spec)))
    twins = world.lookup(resource.api_kind(), resource.namespace, _claimed_url, key)
    eldest = min(twins, key=seniority, default=None)
    return str(ref_of(eldest)) if eldest and ref_of(eldest) != resource.ref else None


def _claimed_url(obj: Obj) -> list[str]:
    """From the stored object, since an invalid one keeps its claim."""
    spec, is_prefix = obj["spec"], obj["kind"] != "Repository"
    url = spec["urlPrefix" if is_prefix else "url"]
    url = chart_registry_url(url, is_prefix=is_prefix) if spec.get("type") == "helm" else url
    return [canonical_json(identity_of({"url": url, "project": spec.get("project") or ""}))]
