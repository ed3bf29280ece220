"""The labels, annotations and names by which Argosy knows what is its own. All are stored formats."""

from functools import lru_cache

from argosy.core.findings import Finding, conflict
from argosy.core.objects import Obj, Ref, annotations_of, digest, labels_of, ref_of

GROUP = "argosy.dev"
API_VERSION = f"{GROUP}/v1"
# Of every kind that `kubectl get argosy` lists.
CATEGORY = "argosy"

FIELD_MANAGER = "argosy"
FINALIZER = "argosy.dev/teardown"

# Ownership is a label, not an owner reference: garbage collection would delete children when a CRD
# goes, or when a restore gives the owner a new UID.
OWNER_LABEL = "argosy.dev/owner"
OWNED_BY = "argosy.dev/owned-by"
DIGEST = "argosy.dev/digest"
RETAIN = "argosy.dev/retain"
RELEASED_BY = "argosy.dev/released-by"
# On a FleetComponent's ApplicationSet, Applications and history: its name.
COMPONENT_LABEL = "argosy.dev/component"
# On the FleetComponent and the AppProject of an app on other clusters: its name.
APP_LABEL = "argosy.dev/app"
# On an Application that carries a namespace to another cluster: what it is for, such as "roles".
DELIVERY_LABEL = "argosy.dev/delivery"

# Set by users.
ADOPT = "argosy.dev/adopt"
PAUSED = "argosy.dev/paused"
AGGREGATE_TO_OPERATOR = "argosy.dev/aggregate-to-operator"

# Set by the operator on itself and its own objects.
SYSTEM_NAMESPACE = "argosy-system"
OPERATOR_NAME = "argosy"
WEBHOOK_SERVICE = "argosy-webhook"
WEBHOOK_SECRET = "argosy-webhook-tls"

# On an Argo CD CRD that Argosy installed: its schema is open, so it suits every version.
VERSION_NEUTRAL = "argosy.dev/version-neutral"

# Set by client-side apply, to the whole object as it was applied.
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


@lru_cache(maxsize=256)  # A plan asks once for each child.
def owner_id(owner: Ref) -> str:
    return digest([owner.api_kind.group, owner.api_kind.kind, owner.namespace, owner.name], 32)


def is_owned_by(obj: Obj | None, owner: Ref) -> bool:
    return labels_of(obj).get(OWNER_LABEL) == owner_id(owner)


def may_take(obj: Obj, owner: Ref) -> bool:
    """Whether `obj` is the owner's, was the owner's last, or is handed over by someone with rights on it."""
    if OWNER_LABEL in labels_of(obj):
        return is_owned_by(obj, owner)
    annotations = annotations_of(obj)
    was_ours = annotations.get(OWNED_BY) == str(owner) or annotations.get(RELEASED_BY) == owner_id(owner)
    return was_ours or annotations.get(ADOPT) == "true"


def not_ours(obj: Obj) -> Finding:
    """Why `may_take` said no."""
    ref = ref_of(obj)
    if holder := annotations_of(obj).get(OWNED_BY):
        return conflict("", f"{ref} belongs to {holder}", "remove it there, or use another name")
    remedy = f'annotate it with {ADOPT}="true" to hand it over, or use another name'
    return conflict("", f"{ref} exists, and Argosy did not make it for this resource", remedy)


def is_paused(obj: Obj | None) -> bool:
    """Any value but "false" pauses, so the value can say why."""
    return annotations_of(obj).get(PAUSED, "false") != "false"
