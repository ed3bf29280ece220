"""What the API server checks before any model sees an object: its kind, its name and its metadata."""

import difflib
from collections.abc import Collection, Iterator
from typing import Any

from argosy.core.apikinds import OWN_KINDS, RECORDS
from argosy.core.fields import Annotations, DnsLabel, DnsName, Labels
from argosy.core.findings import Blocked, Finding, did_you_mean, error
from argosy.core.kind import Kind
from argosy.core.marks import API_VERSION, GROUP
from argosy.core.model import Model
from argosy.core.objects import ApiKind, Obj
from argosy.core.parsing import parse

MAX_ANNOTATION_BYTES = 256 * 1024
# What `kubectl get` adds, and applying the file again would not change.
SERVER_FIELDS = frozenset(
    {
        *("creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation"),
        *("managedFields", "resourceVersion", "selfLink", "uid"),
    }
)
_OTHER_FIELDS = frozenset({"finalizers", "generateName", "ownerReferences"})


class _Metadata(Model):
    name: DnsName
    namespace: DnsLabel | None = None
    labels: Labels = {}
    annotations: Annotations = {}


class _Envelope(Model):
    metadata: _Metadata


def metadata_findings(obj: Obj, kind: Kind[Any]) -> list[Finding]:
    metadata = obj.get("metadata")
    if isinstance(metadata, dict):
        metadata = {
            key: value
            for key, value in metadata.items()
            if key not in SERVER_FIELDS and key not in _OTHER_FIELDS and (key, value) != ("namespace", "")
        }
    try:
        return list(_limits(parse(_Envelope, {"metadata": metadata}).metadata, kind))
    except Blocked as invalid:
        return list(invalid.findings)


def _limits(metadata: _Metadata, kind: Kind[Any]) -> Iterator[Finding]:
    if len(metadata.name) > kind.max_name_length:
        yield error("metadata.name", f"is longer than {kind.max_name_length} characters", "shorten it")
    if sum(len(f"{key}{text}".encode()) for key, text in metadata.annotations.items()) > MAX_ANNOTATION_BYTES:
        yield error("metadata.annotations", "hold more than 256 KiB", "shorten them")


def kind_finding(obj: Obj, kinds: Collection[ApiKind]) -> Finding | None:
    """For a document of no known kind: what is wrong if it was meant to be of one, else None."""
    api_version, name = obj.get("apiVersion"), obj.get("kind")
    if (api_version, name) in RECORDS:
        return None
    version_of = {each.kind: each.api_version for each in kinds} | dict.fromkeys(OWN_KINDS, API_VERSION)
    meant = version_of.get(name) if isinstance(name, str) else None
    if not isinstance(api_version, str):
        is_object = meant is not None or {"metadata", "spec"} <= obj.keys()
        return _missing(obj, "apiVersion", meant or API_VERSION) if is_object else None
    if _resembles_our_group(api_version.partition("/")[0]):
        if not isinstance(name, str):
            return _missing(obj, "kind", "XNamespace")
        if meant is None:
            known = ", ".join(sorted(version_of))
            return error(
                "kind", "is not a kind of Argosy", did_you_mean(name, version_of, f"use one of {known}")
            )
    elif meant is None:
        siblings = [api_kind.kind for api_kind in kinds if api_kind.api_version == api_version]
        remedy = did_you_mean(str(name), siblings, "")
        return error("kind", "is not a kind that a Blueprint defines", remedy) if remedy else None
    elif api_version.rpartition("/")[0] not in ("", "argoproj.io", meant.rpartition("/")[0]):
        return None  # Other tools have kinds named Repository or Platform, too.
    return error("apiVersion", f"is not that of {name}", f'write "{meant}"')


def _resembles_our_group(group: str) -> bool:
    group = group[:100].lower()
    return group.partition(".")[0] == "argosy" or bool(difflib.get_close_matches(group, [GROUP], cutoff=0.85))


def _missing(obj: Obj, field: str, example: str) -> Finding:
    for key in obj:
        if key != field and (remedy := did_you_mean(key, [field], "")):
            return error((key,), "is not a known field", remedy)
    return error(field, "is required, as text", f'write it like "{field}: {example}"')
