"""All objects of an installation, in the order in which they are applied."""

from argosy import __version__
from argosy.core.apikinds import NAMESPACE
from argosy.core.crd import crd_of
from argosy.core.kind import Catalog
from argosy.core.marks import OPERATOR_NAME, SYSTEM_NAMESPACE
from argosy.core.objects import Obj, deep_merge
from argosy.install.rbac import admin_roles, operator_rights
from argosy.install.workload import operator_workload
from argosy.kinds import CATALOG

DEFAULT_IMAGE = f"argosy:{__version__}"
LABELS = {"app.kubernetes.io/name": OPERATOR_NAME, "app.kubernetes.io/part-of": OPERATOR_NAME}


def manifests(
    *, image: str | None = DEFAULT_IMAGE, namespace: str = SYSTEM_NAMESPACE, catalog: Catalog = CATALOG
) -> list[Obj]:
    """Argosy's own objects, so not Argo CD's CRDs. With no image, the operator is left to run elsewhere."""
    objects = [
        *map(crd_of, catalog.kinds),
        NAMESPACE.new(namespace, labels={"pod-security.kubernetes.io/enforce": "restricted"}),
        *operator_rights(namespace),
        *admin_roles(catalog),
        *(operator_workload(namespace, image) if image else ()),
    ]
    return [deep_merge(obj, {"metadata": {"labels": dict(LABELS)}}) for obj in objects]
