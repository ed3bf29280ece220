"""What Argo CD makes of the objects of an Application's sources before it applies them."""

from collections.abc import Iterable

from argosy.argocd.tracking import DEFAULT_TRACKING_LABEL, INSTALLATION_ID_ANNOTATION, TRACKING_ID_ANNOTATION
from argosy.core.apikinds import CRD
from argosy.core.objects import ApiKind, Obj, Ref, dig
from argosy.manifests.jobs import Application

Key = tuple[str, str, str, str]
"""An object's group, kind, namespace and name. Its version is no part of what it is."""


def placed(objects: Iterable[Obj], app: Application) -> dict[Key, Obj]:
    """Each in its namespace. Of two with one name the last counts. An unknown kind is taken as namespaced."""
    objects, namespace = list(objects), app.namespace
    defined = (obj.get("spec") for obj in objects if obj["kind"] == CRD.kind)
    own = {
        (str(dig(s, "group")), str(dig(s, "names", "kind"))) for s in defined if dig(s, "scope") == "Cluster"
    }
    scoped, result = app.capabilities.cluster_scoped | own, dict[Key, Obj]()
    for obj in objects:
        group, metadata = str(obj["apiVersion"]).rpartition("/")[0], dict(obj["metadata"])
        written = metadata.pop("namespace", None)
        if (group, obj["kind"]) not in scoped and (written or namespace):
            metadata["namespace"] = written or namespace
        key = (group, obj["kind"], str(metadata.get("namespace", "")), _name(obj))
        while not metadata.get("name") and key in result:  # Two hooks may have one generateName.
            key = (*key[:3], key[3] + "*")
        result[key] = obj | {"metadata": metadata}
    return result


def ref_at(key: Key, obj: Obj) -> Ref:
    return Ref(ApiKind(str(obj["apiVersion"]), obj["kind"]), key[2], key[3])


def tracked(key: Key, obj: Obj, app: Application) -> Obj:
    """With the marks by which Argo CD knows it for the Application's."""
    if obj["kind"] == CRD.kind:
        return obj
    method, marks = app.settings.get("application.resourceTrackingMethod") or "annotation", dict[str, Obj]()
    if "annotation" in method:
        name = obj["metadata"].get("name", "")
        marks["annotations"] = {
            TRACKING_ID_ANNOTATION: f"{app.name}:{key[0]}/{key[1]}:{key[2] or app.namespace}/{name}"
        }
        if installation := app.settings.get("installationID"):
            marks["annotations"][INSTALLATION_ID_ANNOTATION] = installation
    if "label" in method:
        label = app.settings.get("application.instanceLabelKey") or DEFAULT_TRACKING_LABEL
        marks["labels"] = {label: app.name[:63].rstrip("-_.")}
    metadata = obj["metadata"]
    return obj | {"metadata": metadata | {part: (metadata.get(part) or {}) | marks[part] for part in marks}}


def _name(obj: Obj) -> str:
    return str(obj["metadata"].get("name") or f"{obj['metadata'].get('generateName', '')}*")
