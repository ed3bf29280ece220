"""From documents to the objects that the API server would store."""

import binascii
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from argosy.core.apikinds import CONFIG_MAP, CRD, SECRET
from argosy.core.findings import FieldPath, Finding, conflict
from argosy.core.kind import Kind
from argosy.core.nulls import nulls_at_risk
from argosy.core.objects import (
    ApiKind,
    Obj,
    Ref,
    api_kind_of,
    canonical_json,
    decode_data,
    encode_data,
    ref_of,
)
from argosy.files.documents import Document, Problem
from argosy.offline.envelope import SERVER_FIELDS, kind_finding, metadata_findings
from argosy.offline.misreadings import explained, lost_digits

Kinds = Mapping[ApiKind, Kind[Any]]


@dataclass
class Intake:
    namespace: str
    """For a namespaced object that names none."""
    resources: dict[Ref, Obj] = field(default_factory=dict)
    others: dict[Ref, Obj] = field(default_factory=dict)
    """Of other tools' kinds: not checked, but planners see them."""
    documents: dict[Ref, Document] = field(default_factory=dict)
    other_documents: dict[Ref, Document] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    refused: set[tuple[Ref, FieldPath]] = field(default_factory=set)
    """Metadata that the API server would refuse, so that no planner would get to say more about it."""

    def take_resources(self, documents: Iterable[Document], kinds: Kinds) -> list[Document]:
        """Returns the documents that are of none of these kinds."""
        rest = []
        for document in documents:
            if kind := kinds.get(api_kind_in(document)):
                self._take_resource(document, kind)
            else:
                rest.append(document)
        return rest

    def take_others(self, documents: Iterable[Document], kinds: Kinds) -> None:
        for document in documents:
            if finding := kind_finding(document.obj, kinds):
                self.report(document, finding)
            elif obj := _other_object(document.obj, self.namespace):
                self.others[ref_of(obj)], self.other_documents[ref_of(obj)] = obj, document

    def report(self, document: Document, finding: Finding, ref: Ref | None = None) -> None:
        self.problems.append(document.problem(explained(finding, document), str(ref or "")))

    def _take_resource(self, document: Document, kind: Kind[Any]) -> None:
        findings = metadata_findings(document.obj, kind)
        obj = _as_stored(document.obj, findings, self.namespace if kind.namespaced else None)
        ref = ref_of(obj)
        if not ref.name:
            ref = ref._replace(name=document.location)
        self.refused |= {(ref, finding.path) for finding in findings}
        self.problems += (flaw._replace(resource=str(ref)) for flaw in document.flaws)
        if first := self.documents.get(ref):
            problem = f"{ref} is also defined at {first.location}"
            findings.append(conflict("metadata.name", problem, "rename or remove one", "Duplicate"))
        else:
            self.resources[ref], self.documents[ref] = obj, document
        for finding in (*findings, *lost_digits(document), *nulls_at_risk(document.obj)):
            self.report(document, finding, ref)


def api_kind_in(document: Document) -> ApiKind:
    return ApiKind(str(document.obj.get("apiVersion")), str(document.obj.get("kind")))


def _as_stored(written: Obj, findings: list[Finding], namespace: str | None) -> Obj:
    """Without the metadata that has findings, so that the spec's mistakes are found in the same run."""
    given = written["metadata"] if isinstance(written.get("metadata"), dict) else {}
    left_out = {"namespace", *SERVER_FIELDS, *(finding.path[1] for finding in findings if finding.path[1:])}
    metadata = {key: value for key, value in given.items() if key not in left_out and value is not None}
    metadata["name"] = given["name"] if isinstance(given.get("name"), str) else ""
    if namespace:
        metadata["namespace"] = str(given.get("namespace") or namespace)
    return {key: value for key, value in written.items() if key != "status"} | {"metadata": metadata}


def _other_object(obj: Obj, namespace: str) -> Obj | None:
    """None for what no API server would store as it is, such as an encrypted Secret."""
    metadata = obj.get("metadata")
    if not isinstance(metadata, dict) or "sops" in obj:
        return None
    names = (obj.get("apiVersion"), obj.get("kind"), metadata.get("name"), metadata.get("namespace") or "")
    maps = (metadata.get("labels"), metadata.get("annotations"))
    if not (all(isinstance(name, str) for name in names) and all(map(_is_text_map, maps))):
        return None
    metadata = {key: value for key, value in metadata.items() if key != "managedFields"}
    if _is_namespaced(obj["kind"]):
        metadata["namespace"] = metadata.get("namespace") or namespace
    obj = obj | {"metadata": metadata}
    if api_kind_of(obj) == CONFIG_MAP:
        return _stored_config_map(obj)
    return _stored_secret(obj) if api_kind_of(obj) == SECRET else obj


def _is_namespaced(kind: str) -> bool:
    """Right for the kinds that planners read."""
    return kind not in ("Namespace", "ClusterRole", "ClusterRoleBinding", CRD.kind)


def _stored_config_map(config_map: Obj) -> Obj | None:
    """A value without quotes, or with nothing after its key, counts as the text that was meant."""
    data = config_map.get("data") or {}
    if not isinstance(data, dict):
        return None
    others = {key: value for key, value in data.items() if not isinstance(value, str)}
    texts = {key: "" if value is None else canonical_json(value) for key, value in others.items()}
    return config_map | {"data": data | texts} if texts else config_map


def _stored_secret(secret: Obj) -> Obj | None:
    if not (_is_text_map(secret.get("data")) and _is_text_map(secret.get("stringData"))):
        return None
    try:
        data = encode_data(decode_data(secret) | (secret.pop("stringData", None) or {}))
    except (binascii.Error, ValueError):
        return None
    return secret | {"data": data}


def _is_text_map(value: Any) -> bool:
    return value is None or (
        isinstance(value, dict) and all(isinstance(text, str) for text in value.values())
    )
