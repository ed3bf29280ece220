"""All objects of an installation, in the order in which they are applied."""

from argosy import __version__
from argosy.core.apikinds import NAMESPACE
from argosy.core.crd import crd_of, record_crd
from argosy.core.kind import Catalog
from argosy.core.marks import OPERATOR_NAME
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj
from argosy.fleet.components.actions.authorship import policy_objects
from argosy.install.argocd_crds import NEVER_PRUNED
from argosy.install.installation import VERSION_LABEL, Installation
from argosy.install.monitoring import monitoring_objects
from argosy.install.rbac import admin_roles, approver_role, operator_rights
from argosy.install.workload import operator_workload
from argosy.kinds import CATALOG

_LABELS = {
    "app.kubernetes.io/name": OPERATOR_NAME,
    "app.kubernetes.io/part-of": OPERATOR_NAME,
    VERSION_LABEL: __version__,
}


def manifests(installation: Installation, catalog: Catalog = CATALOG) -> list[Obj]:
    """Argosy's own objects, so not Argo CD's CRDs."""
    restricted = {"pod-security.kubernetes.io/enforce": "restricted"}
    return [
        *api_objects(catalog),
        *_labelled([NAMESPACE.new(installation.namespace, labels=restricted)]),
        *operator_objects(installation),
    ]


def api_objects(catalog: Catalog = CATALOG) -> list[Obj]:
    """These outlive an installation. Users' resources need the CRDs, and teams' Argo CDs need the roles."""
    objects = [*map(crd_of, catalog.kinds), *map(record_crd, catalog.records), *admin_roles(catalog)]
    objects += [approver_role(catalog), *policy_objects()]
    return _labelled([deep_merge(obj, {"metadata": {"annotations": dict(NEVER_PRUNED)}}) for obj in objects])


def operator_objects(installation: Installation) -> list[Obj]:
    namespace, image = installation.namespace, installation.image
    return _labelled(
        [
            *operator_rights(namespace),
            *(
                operator_workload(namespace, image, installation.pull_secrets, installation.env)
                if image
                else ()
            ),
            *(monitoring_objects(namespace) if installation.monitoring else ()),
        ]
    )


def _labelled(objects: list[Obj]) -> list[Obj]:
    return [deep_merge(obj, {"metadata": {"labels": dict(_LABELS)}}) for obj in objects]
