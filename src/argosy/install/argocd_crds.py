"""Argo CD's CRDs with open schemas, which lose no field of any version of Argo CD."""

from argosy.core.apikinds import APP_PROJECT, APPLICATION, APPLICATION_SET
from argosy.core.crd import AGE, definition
from argosy.core.kind import Column
from argosy.core.marks import VERSION_NEUTRAL
from argosy.core.objects import ApiKind, Obj
from argosy.core.openapi import OPEN

# Deleting a CRD deletes all of its objects, so no tool that applied one may prune it.
NEVER_PRUNED = {
    "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
    "helm.sh/resource-policy": "keep",
    "kustomize.toolkit.fluxcd.io/prune": "disabled",
}
_ANNOTATIONS = {VERSION_NEUTRAL: "true", **NEVER_PRUNED}
_APPLICATION_COLUMNS = (
    Column("Sync Status", ".status.sync.status"),
    Column("Health Status", ".status.health.status"),
    Column("Revision", ".status.sync.revision", wide=True),
    Column("Project", ".spec.project", wide=True),
)

# Argo CD 3.0 and 3.1 can patch one field into an operation that has just been cleared, and count on being
# refused. What is left would run as a person's sync, without pruning.
_OPERATION = {"operationState": {"required": ["phase"], OPEN: True}}


def argocd_crds() -> list[Obj]:
    up_to_date = Column("Up To Date", '.status.conditions[?(@.type=="ResourcesUpToDate")].status')
    return [
        _crd(APPLICATION, "app", *_APPLICATION_COLUMNS),
        _crd(APPLICATION_SET, "appset", up_to_date, status_subresource=True),
        _crd(APP_PROJECT, "appproj", Column("Description", ".spec.description")),
    ]


def _crd(api_kind: ApiKind, short_name: str, *columns: Column, status_subresource: bool = False) -> Obj:
    status = {"type": "object", OPEN: True} | ({"properties": _OPERATION} if api_kind == APPLICATION else {})
    schema = {
        "type": "object",
        "description": f"Argo CD's {api_kind.kind}, of any version. Its fields are in Argo CD's manual.",
        "required": ["spec"],
        "properties": {"spec": {"type": "object", OPEN: True}, "status": status},
        OPEN: True,
    }
    crd = definition(
        api_kind,
        schema,
        plural=f"{api_kind.kind.lower()}s",
        namespaced=True,
        columns=(*columns, AGE),
        short_names=(short_name, f"{short_name}s"),
        status_subresource=status_subresource,
    )
    crd["metadata"] |= {"labels": {"app.kubernetes.io/part-of": "argocd"}, "annotations": dict(_ANNOTATIONS)}
    return crd
