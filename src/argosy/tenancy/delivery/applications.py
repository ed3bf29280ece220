"""The Applications and projects that carry a namespace's objects. Names and marks are stored formats."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from argosy.argocd.application_status import RESOURCES_FINALIZER
from argosy.argocd.tracking import INSTALLATION_ID_ANNOTATION, TRACKING_ID_ANNOTATION
from argosy.core.apikinds import APP_PROJECT, APPLICATION, NAMESPACE, ROLE_BINDING
from argosy.core.marks import DELIVERY_LABEL, LAST_APPLIED
from argosy.core.names import label_value, unique_name
from argosy.core.objects import Obj, Ref, api_kind_of
from argosy.tenancy.model import TEAM

STAGE = DELIVERY_LABEL
XNAMESPACE_LABEL = "argosy.dev/xnamespace"
CLUSTER = "argosy.dev/cluster"
WITHDRAWING = "argosy.dev/withdrawing"
"""On the roles' Application: the RoleBindings that have lost a group since it was last in sync."""
MADE_FOR = "argosy.dev/made-for"
"""On a Namespace that Argosy made on another cluster: its team."""

# The name must fit into a label, by which Argo CD may track objects.
_MAX_NAME = 63
_OUR_NAMES = re.compile(r"(ns|roles)\.[-a-z0-9]+-[0-9a-f]{8}")
_EVERY_KIND = {"group": "*", "kind": "*"}
_NAMESPACES = {"group": "", "kind": NAMESPACE.kind}
_BINDINGS = {"group": ROLE_BINDING.group, "kind": ROLE_BINDING.kind}
_ALL_BUT_THE_MARK = _NAMESPACES | {
    "jsonPointers": [
        "/metadata/labels",
        *(
            f"/metadata/annotations/{key.replace('/', '~1')}"
            for key in (LAST_APPLIED, TRACKING_ID_ANNOTATION, INSTALLATION_ID_ANNOTATION)
        ),
    ]
}
# No label may have such a value. So a sync by hand fails, instead of marking someone else's Namespace.
_NEVER_APPLIED = {STAGE: "this Application only compares, and must not be synced"}
_SYNC_OPTIONS = (
    # So that an adopted Namespace keeps the labels that others gave it.
    "ServerSideApply=true",
    "ClientSideApplyMigration=false",
    # So that the guardrails arrive although a cluster lacks the CRD of what a Blueprint adds.
    "SkipDryRunOnMissingResource=true",
)
_ANNOTATIONS = {
    # Or each commit to the repository would render the chart again for every team and cluster.
    "argocd.argoproj.io/manifest-generate-paths": ".",
    "argocd.argoproj.io/compare-options": "ServerSideDiff=false",
}


class Stage(StrEnum):
    """What an Application is for. The first three are one Application, at different times."""

    COMPARISON = "comparison"
    NAMESPACE = "namespace"
    LEFT_BEHIND = "left-behind"
    ROLES = "roles"


def is_reserved_name(name: str) -> bool:
    return _OUR_NAMES.fullmatch(name) is not None


def project_refs(namespace: str, argocd: str) -> list[Ref]:
    return [APP_PROJECT.ref(_name(for_roles, namespace), argocd) for for_roles in (False, True)]


@lru_cache(maxsize=4096)
def _name(for_roles: bool, *parts: str) -> str:
    prefix = "roles." if for_roles else "ns."
    return prefix + unique_name(*parts, limit=_MAX_NAME - len(prefix))


@dataclass(frozen=True)
class Carrier:
    """Makes the objects of one namespace, in one Argo CD."""

    namespace: str
    team: str
    argocd: str
    chart: Mapping[str, str]
    """An Application's source, without values."""

    def ref(self, stage: Stage, cluster: str) -> Ref:
        return APPLICATION.ref(_name(stage is Stage.ROLES, self.namespace, cluster), self.argocd)

    def project(self, *, for_roles: bool) -> Obj:
        """Every list is written, empty or not: what we do not hold, others could fill in unnoticed."""
        what = "the roles of" if for_roles else "the Namespace and guardrails of"
        spec = {
            "description": f"Carries {what} the XNamespace {self.namespace} to its clusters",
            "sourceRepos": [self.chart["repoURL"]],
            "destinations": [{"server": "*", "namespace": self.namespace}],
            "clusterResourceWhitelist": [] if for_roles else [_NAMESPACES],
            "namespaceResourceWhitelist": [_BINDINGS if for_roles else _EVERY_KIND],
            "namespaceResourceBlacklist": [],
            "roles": [],
            "syncWindows": [],
        }
        labels = self._labels(Stage.ROLES if for_roles else Stage.NAMESPACE)
        return APP_PROJECT.new(_name(for_roles, self.namespace), self.argocd, labels=labels, spec=spec)

    def comparison(
        self, cluster: str, server: str, former: Iterable[Obj] = (), stage: Stage = Stage.COMPARISON
    ) -> Obj:
        """Argo CD says whether the Namespace is missing, bears the team's mark, or is someone else's.

        `former` is what was delivered there before. It stays listed, as the hub's only record of that quota.
        """
        marked = NAMESPACE.new(self.namespace, labels=_NEVER_APPLIED, annotations={MADE_FOR: self.team})
        objects = [marked, *(obj for obj in former if api_kind_of(obj) != NAMESPACE)]
        return self._application(stage, cluster, server, objects, {"ignoreDifferences": [_ALL_BUT_THE_MARK]})

    def guardrails(self, cluster: str, server: str, objects: list[Obj]) -> Obj:
        policy = _automatic(syncOptions=list(_SYNC_OPTIONS))
        return self._application(Stage.NAMESPACE, cluster, server, objects, policy)

    def roles(self, cluster: str, server: str, objects: list[Obj], withdrawing: frozenset[str]) -> Obj:
        application = self._application(Stage.ROLES, cluster, server, objects, _automatic(allow_empty=True))
        application["metadata"]["finalizers"] = [RESOURCES_FINALIZER]
        if withdrawing:
            application["metadata"]["annotations"][WITHDRAWING] = ",".join(sorted(withdrawing))
        return application

    def _labels(self, stage: Stage) -> dict[str, str]:
        return {STAGE: stage.value, XNAMESPACE_LABEL: self.namespace, TEAM: label_value(self.team)}

    def _application(self, stage: Stage, cluster: str, server: str, objects: list[Obj], spec: Obj) -> Obj:
        helm = {"releaseName": "delivery", "valuesObject": {"objects": objects}}
        return APPLICATION.new(
            self.ref(stage, cluster).name,
            self.argocd,
            labels=self._labels(stage),
            annotations={**_ANNOTATIONS, CLUSTER: cluster, TEAM: self.team},
            spec={
                "project": _name(stage is Stage.ROLES, self.namespace),
                "source": {**self.chart, "helm": helm},
                "destination": {"server": server, "namespace": self.namespace},
                "revisionHistoryLimit": 1,
                **spec,
            },
        )


def _automatic(*, allow_empty: bool = False, **policy: list[str]) -> Obj:
    """Argo CD's own retries repeat the old values, and would keep a withdrawal waiting. Argosy retries."""
    automated = {"prune": True, "selfHeal": True} | ({"allowEmpty": True} if allow_empty else {})
    retry = {"limit": 1, "backoff": {"duration": "1s"}}  # It would drop a limit of 0 with each write.
    return {"syncPolicy": {"automated": automated, "retry": retry, **policy}}
