"""Makes a rendered template a child: a legal name, the right namespace, and the Blueprint's label."""

import re
from collections.abc import Iterable

from argosy.blueprints.model import BLUEPRINT_LABEL
from argosy.blueprints.siblings import UNKNOWN
from argosy.blueprints.templates import ExpansionError
from argosy.core.apikinds import CONFIG_MAP, ROLE, SECRET
from argosy.core.fields import DNS_LABEL, DNS_NAME
from argosy.core.findings import FieldPath, did_you_mean
from argosy.core.objects import ApiKind, Obj, Ref, api_kind_of, encode_data, without_none
from argosy.core.status import bounded
from argosy.core.world import World

UNKNOWN_NAME = "known-in-the-cluster"

_METADATA = ("name", "namespace", "labels", "annotations", "finalizers")
_TEXT_MAPS = {CONFIG_MAP: ("data",), SECRET: ("data", "stringData")}

# Offline there is no API server to ask. Kubernetes' other kinds are namespaced.
_CLUSTER_SCOPED = re.compile(
    r"Namespace|Node|PersistentVolume|Cluster\w+|\w+Class|CustomResourceDefinition|APIService|CSI(Driver|Node)"
    r"|(Mutating|Validating)\w+|FlowSchema|PriorityLevelConfiguration|CertificateSigningRequest"
)
_AS_TEXT = "write ${string(...)} around an expression, or quotes around a plain value"


def placed(obj: Obj, path: FieldPath, blueprint: str, owner: Ref, world: World) -> Obj:
    api_kind, metadata = api_kind_of(obj), obj.get("metadata")
    if not isinstance(metadata, dict):
        raise ExpansionError((*path, "metadata"), "is not a map", "give it a name")
    metadata = obj["metadata"] = without_none(metadata)
    check_metadata_keys(metadata, (*path, "metadata"))
    name_pattern = r"[^/%.\s][^/%\s]*" if api_kind.group == ROLE.group else DNS_NAME
    _require_name(metadata.get("name"), name_pattern, 253, (*path, "metadata", "name"))
    _settle_text_maps(metadata, ("labels", "annotations"), (*path, "metadata"))
    _settle_text_maps(obj, _TEXT_MAPS.get(api_kind, ()), path)
    namespace = _namespace(api_kind, metadata.pop("namespace", None), (*path, "metadata"), owner, world)
    if namespace:
        metadata["namespace"] = namespace
    metadata["labels"] = {**(metadata.get("labels") or {}), BLUEPRINT_LABEL: blueprint}
    if api_kind == SECRET and (texts := obj.pop("stringData", None)):
        obj["data"] = {**(obj.get("data") or {}), **encode_data(texts)}
    return obj


def sketched(obj: Obj, suffix: str, owner: Ref) -> Obj:
    """An object with texts for unknown values, given the shape that `placed` asks for."""
    written = obj.get("metadata")
    metadata = written if isinstance(written, dict) else {"name": written}
    metadata = {key: value for key, value in metadata.items() if UNKNOWN not in key}
    if UNKNOWN in str(metadata.get("name")):
        metadata["name"] = f"{UNKNOWN_NAME}-{suffix}"
    if UNKNOWN in str(metadata.get("namespace")):
        metadata["namespace"] = owner.namespace or f"{UNKNOWN_NAME}-{suffix}"
    obj = obj | {"metadata": metadata}
    for holder, keys in ((metadata, ("labels", "annotations")), (obj, _TEXT_MAPS.get(api_kind_of(obj), ()))):
        holder |= {key: {UNKNOWN_NAME: holder[key]} for key in keys if isinstance(holder.get(key), str)}
    return obj


def check_metadata_keys(keys: Iterable[str], path: FieldPath) -> None:
    for unknown in sorted(set(keys).difference(_METADATA)):
        remedy = did_you_mean(unknown, _METADATA, f"keep to {', '.join(_METADATA)}")
        raise ExpansionError((*path, unknown), "cannot be set", remedy)


def is_namespaced(api_kind: ApiKind, world: World) -> bool | None:
    """None if the kind is not served or, offline, another tool's."""
    if api := world.api(api_kind):
        return api.namespaced
    builtin = "." not in api_kind.group or api_kind.group.endswith(".k8s.io")
    return not _CLUSTER_SCOPED.fullmatch(api_kind.kind) if builtin and world.offline else None


def _namespace(api_kind: ApiKind, written: object, path: FieldPath, owner: Ref, world: World) -> object:
    namespaced, place = is_namespaced(api_kind, world), (*path, "namespace")
    if written:
        _require_name(written, DNS_LABEL, 63, place)
    if owner.namespace and (namespaced is False or written not in (None, "", owner.namespace)):
        where = "cluster-wide" if namespaced is False else f"in {written}"
        problem = f"would make a {api_kind.kind} {where}, but {owner} reaches only its own namespace"
        raise ExpansionError(place, problem, "use a kind with scope Cluster for that", "OutsideNamespace")
    if namespaced and not written and not owner.namespace:
        raise ExpansionError(place, f"is required, as a {api_kind.kind} is namespaced", "add it")
    return None if namespaced is False else written or owner.namespace


def _require_name(name: object, pattern: str, limit: int, path: FieldPath) -> None:
    if not isinstance(name, str) or len(name) > limit or not re.fullmatch(pattern, name):
        remedy = f"use at most {limit} lower-case letters, digits and '-'"
        raise ExpansionError(path, f"yields {bounded(repr(name), 80)}, which is not a legal name", remedy)


def _settle_text_maps(holder: Obj, keys: tuple[str, ...], path: FieldPath) -> None:
    """Drops the entries that have no value, which here can mean nothing else than no entry."""
    for key in filter(holder.get, keys):
        entries = holder[key]
        if not isinstance(entries, dict):
            raise ExpansionError((*path, key), "is not a map", "yield one")
        holder[key] = without_none(entries)
        for name, value in holder[key].items():
            if not isinstance(value, str):
                raise ExpansionError((*path, key, name), "is not text", _AS_TEXT)
