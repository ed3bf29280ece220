"""Plans of XNamespaces and XArgoApps, in a world that holds what the operator would have made."""

from argosy.core.apikinds import APPLICATION, NAMESPACE
from argosy.core.merging import deep_merge
from argosy.core.objects import api_kind_of, ref_of
from argosy.core.snapshot import Snapshot
from argosy.core.stamping import stamped_child
from argosy.core.world import Api, Mode
from argosy.platform.model import Platform
from argosy.tenancy.kinds import XARGOAPP, XNAMESPACE

KINDS = {kind.api_kind: kind for kind in (XNAMESPACE, XARGOAPP)}


def rules(**tenancy):
    return Platform.api_kind().new("default", spec={"tenancy": tenancy})


def with_metadata(obj, **metadata):
    return deep_merge(obj, {"metadata": metadata})


def live(*objects):
    """Of two objects of one name, the later counts."""
    latest = {ref_of(obj): obj for obj in (NAMESPACE.new("argocd"), *objects)}
    return Snapshot(latest.values(), mode=Mode.LIVE, apis={APPLICATION: Api("applications", True)})


def plan_of(resource, *others):
    return KINDS[api_kind_of(resource)].plan(resource, live(*others, resource))


def reconciled(*resources):
    """The resources, each followed by its children."""
    objects = []
    for resource in resources:
        children = plan_of(resource, *objects).objects if api_kind_of(resource) in KINDS else []
        objects += [resource, *(stamped_child(child, ref_of(resource)) for child in children)]
    return objects


def made(plan, kind):
    return [child.obj for child in plan.objects if child.obj["kind"] == kind]


def spec_of(plan, kind):
    [obj] = made(plan, kind)
    return obj["spec"]


def findings_of(plan):
    return [(finding.severity.value, finding.field) for finding in plan.findings]
