"""A team's two resources, and what the cluster holds for them."""

from argosy.core import marks
from argosy.core.objects import ApiKind, ref_of
from argosy.core.status import condition_of
from argosy.kinds import CATALOG
from argosy.kube.errors import ApiError, NotServed

TEAM = ApiKind(marks.API_VERSION, "Team")
XNAMESPACE = ApiKind(marks.API_VERSION, "XNamespace")
XARGOAPP = ApiKind(marks.API_VERSION, "XArgoApp")


def team(name="payments", **spec):
    return TEAM.new(name, spec=spec)


def xnamespace(name, roles=None, **spec):
    owner = {"team": "payments", "email": "payments@example.com"}
    return XNAMESPACE.new(name, spec={"owner": owner, "roles": roles or {"developers": "edit"}, **spec})


def named_team(name, **spec):
    """It owns the names that begin with its own, and gives its developers `edit`."""
    usual = {"email": f"{name}@example.com", "names": [f"{name}-*"], "roles": {f"{name}-dev": "edit"}}
    return team(name, **usual | spec)


def member(name, team=None, **spec):
    """An XNamespace, by default of the Team with whose name its own begins."""
    return xnamespace(name, **{"owner": {"team": team or name.partition("-")[0]}} | spec)


def xargoapp(name, **spec):
    return XARGOAPP.new(name, spec={"source": {"repoURL": "git://127.0.0.1:1/app.git", "path": "."}, **spec})


def children_of(cluster, resource):
    (kind,) = (kind for kind in CATALOG.kinds if kind.api_kind.kind == resource["kind"])
    labels = {marks.OWNER_LABEL: marks.owner_id(ref_of(resource))}
    children = []
    for api_kind in kind.makes:
        try:
            children += cluster.list(api_kind, labels=labels)
        except NotServed:
            continue
        except ApiError as refusal:
            if refusal.code != 404:  # Its CRD has gone since the client first saw it.
                raise
    return children


def is_reported(obj):
    """The operator has been over this generation. An app is not Ready where no Argo CD runs."""
    return condition_of(obj, "Ready")["observedGeneration"] == obj["metadata"]["generation"]


def settle(cluster, *resources):
    return [cluster.wait_for(obj["kind"], obj["metadata"]["name"], until=is_reported) for obj in resources]


def may(cluster, group, verb, resource, namespace=None, name=""):
    """Whether a member of the group may do that. A resource is written like `deployments.apps`."""
    plural, _, api_group = resource.partition(".")
    attributes = {"verb": verb, "resource": plural, "group": api_group, "namespace": namespace or ""}
    attributes["name"] = name
    spec = {"user": "ada", "groups": [group, "system:authenticated"], "resourceAttributes": attributes}
    review = ApiKind("authorization.k8s.io/v1", "SubjectAccessReview").new("", spec=spec)
    return cluster.run(cluster.client.create(review))["status"]["allowed"]


def make_namespace(cluster, name, **spec):
    cluster.apply(xnamespace(name, **spec))
    return cluster.wait_ready("XNamespace", name)


def groups_bound_in(cluster, namespace):
    return {
        subject["name"]
        for binding in cluster.list("RoleBinding", namespace)
        for subject in binding.get("subjects", [])
    }
