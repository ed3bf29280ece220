"""The operator's rights, each with its reason, and what the admin of a namespace gains."""

from collections.abc import Iterable
from typing import NamedTuple

from argosy.core.apikinds import (
    CLUSTER_ROLE,
    CLUSTER_ROLE_BINDING,
    OWN_KINDS,
    ROLE,
    ROLE_BINDING,
    SERVICE_ACCOUNT,
)
from argosy.core.kind import Catalog
from argosy.core.marks import AGGREGATE_TO_OPERATOR, GROUP, OPERATOR_NAME
from argosy.core.objects import ApiKind, Obj

OPERATOR_ROLE = "argosy-operator"
EXTENSIONS_ROLE = "argosy-operator-extensions"
APPROVER_ROLE = "argosy-approver"

READ = ("get", "list", "watch")
WRITE = (*READ, "create", "update", "patch", "delete")
_ARGOCD_RESOURCES = ("applications", "applicationsets", "appprojects")
# An admin can act as any ServiceAccount of the namespace, so an instance must get no more than this.
_GIVEN_TO_INSTANCES = (*_ARGOCD_RESOURCES, "applicationsets/finalizers", "applicationsets/status")


class Rule(NamedTuple):
    group: str
    resources: tuple[str, ...]
    verbs: tuple[str, ...]
    reason: str
    names: tuple[str, ...] = ()

    def dump(self) -> Obj:
        rule = {"apiGroups": [self.group], "resources": list(self.resources), "verbs": list(self.verbs)}
        return rule | ({"resourceNames": list(self.names)} if self.names else {})


CLUSTER_RULES = (
    Rule(GROUP, ("*",), WRITE, "Argosy's kinds and their status. Blueprints and discovery also make them."),
    Rule("", ("namespaces",), WRITE, "An XNamespace makes its Namespace."),
    Rule("", ("limitranges", "resourcequotas"), WRITE, "The quota and default requests of a namespace."),
    Rule("", ("configmaps",), WRITE, "Argo CD's settings, and the configuration of plugins."),
    Rule("", ("secrets",), WRITE, "Argo CD keeps repositories and clusters in Secrets; users refer to some."),
    Rule("", ("serviceaccounts", "services"), WRITE, "The identities and addresses of Argo CD's workloads."),
    Rule("", ("pods",), READ, "Status says why a workload does not start."),
    Rule(
        "", ("events",), ("list", "create", "patch"), "They say what the operator did, and why a Pod waits."
    ),
    Rule("apps", ("deployments", "statefulsets"), WRITE, "Argo CD's workloads."),
    Rule("autoscaling", ("horizontalpodautoscalers",), READ, "Replicas are left to an autoscaler."),
    Rule("policy", ("poddisruptionbudgets",), WRITE, "Workloads with several replicas get a budget."),
    Rule("networking.k8s.io", ("networkpolicies",), WRITE, "They shield namespaces and Argo CD's workloads."),
    Rule("networking.k8s.io", ("ingresses",), WRITE, "An instance can be exposed by an Ingress."),
    Rule("gateway.networking.k8s.io", ("httproutes",), WRITE, "An instance can be exposed by a Gateway."),
    Rule("route.openshift.io", ("routes",), WRITE, "An instance can be exposed by an OpenShift Route."),
    Rule("route.openshift.io", ("routes/custom-host",), ("create", "update"), "That Route names its host."),
    Rule("security.openshift.io", ("securitycontextconstraints",), READ, "They tell that this is OpenShift."),
    Rule("monitoring.coreos.com", ("prometheusrules", "servicemonitors"), WRITE, "An instance's monitoring."),
    Rule(
        "rbac.authorization.k8s.io",
        ("clusterrolebindings", "rolebindings"),
        WRITE,
        "Teams get roles in their namespaces, and Argo CD where it deploys.",
    ),
    Rule(
        "rbac.authorization.k8s.io",
        ("clusterroles", "roles"),
        (*WRITE, "bind", "escalate"),
        "Those roles hold rights that the operator itself has no use for, up to all of a cluster's.",
    ),
    Rule("argoproj.io", _ARGOCD_RESOURCES, WRITE, "What XArgoApps and FleetComponents become."),
    Rule(
        "apiextensions.k8s.io",
        ("customresourcedefinitions",),
        WRITE,
        "Blueprints define kinds, and teardown first makes sure that its CRD is not being deleted.",
    ),
    Rule("cluster.x-k8s.io", ("clusters",), READ, "A ClusterDiscovery follows Cluster API's clusters."),
    Rule(
        "admissionregistration.k8s.io",
        ("validatingadmissionpolicies", "validatingadmissionpolicybindings"),
        READ,
        "No RolloutAction counts unless the policy that vouches for its author is in force.",
    ),
    Rule(
        "admissionregistration.k8s.io",
        ("validatingwebhookconfigurations",),
        (*READ, "create"),
        "The operator registers its webhook once it is serving.",
    ),
    Rule(
        "admissionregistration.k8s.io",
        ("validatingwebhookconfigurations",),
        ("update", "patch", "delete"),
        "It keeps that one webhook's certificate and kinds current, and the chart's uninstall removes it.",
        names=(OPERATOR_NAME,),
    ),
)
NAMESPACE_RULES = (Rule("coordination.k8s.io", ("leases",), WRITE, "Replicas elect a leader."),)


def operator_rights(namespace: str) -> list[Obj]:
    extensions = {"clusterRoleSelectors": [{"matchLabels": {AGGREGATE_TO_OPERATOR: "true"}}]}
    return [
        SERVICE_ACCOUNT.new(OPERATOR_NAME, namespace),
        CLUSTER_ROLE.new(OPERATOR_ROLE, rules=_dumped(CLUSTER_RULES)),
        CLUSTER_ROLE.new(EXTENSIONS_ROLE, aggregationRule=extensions),
        ROLE.new(OPERATOR_ROLE, namespace, rules=_dumped(NAMESPACE_RULES)),
        CLUSTER_ROLE_BINDING.new(OPERATOR_ROLE, **_grant(CLUSTER_ROLE, OPERATOR_ROLE, namespace)),
        CLUSTER_ROLE_BINDING.new(EXTENSIONS_ROLE, **_grant(CLUSTER_ROLE, EXTENSIONS_ROLE, namespace)),
        ROLE_BINDING.new(OPERATOR_ROLE, namespace, **_grant(ROLE, OPERATOR_ROLE, namespace)),
    ]


def admin_roles(catalog: Catalog) -> list[Obj]:
    """For `admin` alone, and without /status: these kinds make roles, which `edit` may not."""
    labels = {"rbac.authorization.k8s.io/aggregate-to-admin": "true"}
    namespaced = [kind.plural for kind in catalog.kinds if kind.namespaced]
    plurals = tuple(sorted(namespaced + [record.plural for record in catalog.records]))
    rules = {
        "argosy-admin": Rule(GROUP, plurals, WRITE, "An admin runs an Argo CD in the namespace."),
        "argosy-argocd-admin": Rule("argoproj.io", _GIVEN_TO_INSTANCES, WRITE, "And gives it work."),
    }
    return [
        CLUSTER_ROLE.new(name, labels=labels, rules=[rule.dump()])
        for name, rule in rules.items()
        if rule.resources
    ]


def approver_role(catalog: Catalog) -> Obj:
    """For those who may steer rollouts, and not edit what is rolled out."""
    areas = ("fleet.components", "fleet.windows")
    seen = sorted(
        kind.plural for kind in catalog.kinds if OWN_KINDS.get(kind.api_kind.kind, "").startswith(areas)
    )
    seen += [record.plural for record in catalog.records]
    rules = (
        Rule(GROUP, ("rolloutactions",), (*READ, "create"), "An action names its author."),
        Rule(GROUP, tuple(seen), READ, "What is approved, by which rules, and its history."),
        Rule("argoproj.io", ("applications", "applicationsets"), READ, "The state of each rollout."),
    )
    return CLUSTER_ROLE.new(APPROVER_ROLE, rules=_dumped(rule for rule in rules if rule.resources))


def _dumped(rules: Iterable[Rule]) -> list[Obj]:
    return [rule.dump() for rule in rules]


def _grant(role_kind: ApiKind, role: str, namespace: str) -> Obj:
    return {
        "roleRef": {"apiGroup": role_kind.group, "kind": role_kind.kind, "name": role},
        "subjects": [{"kind": SERVICE_ACCOUNT.kind, "name": OPERATOR_NAME, "namespace": namespace}],
    }
