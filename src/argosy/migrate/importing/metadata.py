"""The part of a Kubernetes object that any kind has."""

from argosy.core.objects import Obj
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest
from argosy.migrate.marks import users_entries

_BOOKKEEPING = (
    *("name", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "selfLink"),
    *("managedFields", "ownerReferences", "finalizers"),
)
_SETTINGS = ("argocd.argoproj.io/auto-label-cluster-info", "argocd.argoproj.io/skip-reconcile")
"""They look like a tool's own marks, but a user sets them."""


def read_object(harvest: Harvest, obj: Obj, prefix: str, defaults: Obj | None = None) -> Fields:
    """What says which object it is, and which tool holds it, needs no note."""
    fields = harvest.read(obj, prefix, defaults)
    fields.settle("apiVersion", "kind", "status")
    settle_bookkeeping(fields["metadata"])
    return fields


def settle_bookkeeping(metadata: Fields) -> None:
    metadata.settle(*_BOOKKEEPING)
    for block in ("labels", "annotations"):
        for key, entry in metadata.entries(block).items():
            if key not in _SETTINGS and not users_entries({key: ""}):
                entry.settle()


def take_users(metadata: Fields, block: str) -> Obj:
    """The labels or the annotations that are no tool's own."""
    entries = metadata.entries(block)
    taken = users_entries({key: entry.peek() for key, entry in entries.items()})
    for key in taken:
        entries[key].settle()
    return taken


def take_marks(metadata: Fields) -> Obj:
    return {block: taken for block in ("labels", "annotations") if (taken := take_users(metadata, block))}
