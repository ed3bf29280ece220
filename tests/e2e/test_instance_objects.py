"""An instance's objects on a real API server. No Pod runs here."""

import json

import pytest

from argosy.argocd.pod_security import violations
from argosy.argocd.workloads import MANAGED_BY_LABEL, PART_OF, WORKLOADS
from argosy.core import apikinds
from argosy.core.crd import definition
from argosy.core.objects import annotations_of, ref_of
from argosy.core.status import condition_of
from argosy.kube.errors import ApiError
from tests.support.eventually import eventually
from tests.support.instance_plans import COMBINATIONS, offline, platform, switched
from tests.support.instances import application, instance
from tests.support.pod_security import pods
from tests.support.teams import children_of, xnamespace

pytestmark = pytest.mark.sandbox(pods=False)

ELSEWHERE = {key: {"address": "127.0.0.1:1"} for key in ("repoServer", "redis", "dex")}
MADE_ONCE = ("default", "argocd-initial-admin-secret")
RESTRICTED = {"pod-security.kubernetes.io/enforce": "restricted"}


def settle(cluster, obj):
    """Applies it, and waits until its workloads are written."""
    namespace = obj["metadata"]["namespace"]
    if cluster.get("Namespace", namespace) is None:
        cluster.create_namespace(namespace, RESTRICTED)
    cluster.apply(obj)
    cluster.wait_condition("ArgoCDInstance", obj["metadata"]["name"], namespace, reason="WorkloadsNotReady")
    return cluster.get("ArgoCDInstance", obj["metadata"]["name"], namespace)


def held(cluster, obj):
    return {ref_of(child) for child in children_of(cluster, obj) if ref_of(child).name not in MADE_ONCE}


def planned(obj):
    return {child.ref for child in offline(obj).objects if child.ref.name not in MADE_ONCE}


def server(cluster, namespace):
    return cluster.get("Deployment", "argocd-server", namespace)


@pytest.fixture(scope="module", autouse=True)
def other_tools(cluster):
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    kinds = (
        apikinds.SERVICE_MONITOR,
        apikinds.PROMETHEUS_RULE,
        apikinds.OPENSHIFT_ROUTE,
        apikinds.HTTP_ROUTE,
    )
    for api_kind in kinds:
        crd = definition(api_kind, schema, plural=f"{api_kind.kind.lower()}s", namespaced=True, columns=())
        crd["metadata"]["annotations"] = {"api-approved.kubernetes.io": "unapproved, a stand-in for tests"}
        cluster.apply(crd)


def test_every_combination_is_accepted_and_leaves_nothing_of_the_one_before(cluster):
    for on in COMBINATIONS[1:]:
        obj = instance("mix", **switched(on), locations={k: v for k, v in ELSEWHERE.items() if k not in on})
        settle(cluster, obj)
        assert held(cluster, obj) == planned(obj), on
    cluster.delete("ArgoCDInstance", "argocd", "mix")
    assert not held(cluster, obj)


def test_every_option_is_accepted_and_kubernetes_finds_its_pods_restricted(sandbox, cluster):
    expose = {"type": "LoadBalancer", "allowFrom": [{"cidr": "10.0.0.0/8"}, {"podSelector": {}}]}
    ingresses = {
        "ingress": {"host": "cd.localhost"},
        "httpRoute": {"host": "cd.localhost", "parentRefs": [{"name": "web"}]},
        "route": {},
        "service": {"type": "NodePort"},
    }
    obj = instance(
        "all",
        profile="ha",
        server={**ingresses, "resources": {"requests": {"cpu": 0.5, "memory": "1024Mi"}}},
        repoServer={"expose": expose, "initContainers": [{"name": "fetch", "command": ["true"]}]},
        redis={"enabled": True, "expose": expose},
        controller={"shards": 2},
        notifications={"enabled": True},
        monitoring={"enabled": True},
        patches=[{"target": {"kind": "Service"}, "merge": {"metadata": {"labels": {"tier": "one"}}}}],
    )
    settle(cluster, obj)
    assert held(cluster, obj) == planned(obj)
    names = {workload.name for workload in WORKLOADS}
    eventually(
        lambda: (
            {p["metadata"]["labels"]["app.kubernetes.io/name"] for p in cluster.list("Pod", "all")} == names
        )
    )


def test_argosy_and_pod_security_admission_refuse_the_same_pods(cluster):
    def is_refused(pod):
        try:
            cluster.apply(pod, dry_run=True)
        except ApiError as refusal:
            assert "violates PodSecurity" in str(refusal)
            return True
        return False

    cluster.create_namespace("restricted", RESTRICTED)
    cluster.wait_for("ServiceAccount", "default", "restricted")
    verdicts = [(pod, is_refused(pod), list(violations(pod["spec"], annotations_of(pod)))) for pod in pods()]
    assert [(pod, faults) for pod, refused, faults in verdicts if refused != bool(faults)] == []
    assert {refused for _, refused, _ in verdicts} == {True, False}


def test_a_restart_writes_nothing_and_a_restore_changes_no_child(sandbox, cluster):
    def versions():
        children = children_of(cluster, instance("all"))
        return {
            ref_of(c): c["metadata"].get("generation", c["metadata"]["resourceVersion"]) for c in children
        }

    before = versions()
    sandbox.operator.stop()
    stored = cluster.get("ArgoCDInstance", "argocd", "all")
    cluster.patch("ArgoCDInstance", "argocd", "all", patch={"status": None}, subresource="status")
    written = len(cluster.writes())
    sandbox.start_operator()
    restored = cluster.wait_for("ArgoCDInstance", "argocd", "all", until=lambda obj: obj["status"])
    assert restored["status"]["tracking"] == stored["status"]["tracking"]
    assert versions() == before
    assert {write.resource for write in cluster.writes()[written:]} <= {"argocdinstances/status", "events"}
    cluster.delete("ArgoCDInstance", "argocd", "all")


def test_a_namespace_admin_makes_an_instance_whose_roles_its_author_could_have_made(cluster):
    cluster.create_namespace("team")
    cluster.kubectl("create", "rolebinding", "admin", "--clusterrole=admin", "--user=ada", "-n", "team")
    as_admin = ["--as=ada", "-n", "team", "-f", "-"]
    eventually(lambda: cluster.kubectl("apply", *as_admin, input=json.dumps(instance("team"))))
    cluster.wait_condition("ArgoCDInstance", "argocd", "team", reason="WorkloadsNotReady")
    # The API server refuses a Role with a right that its author lacks.
    rules = [rule for role in cluster.list("Role", "team") for rule in role["rules"]]
    assert cluster.kubectl(
        "create", *as_admin, input=json.dumps(apikinds.ROLE.new("copy", "team", rules=rules))
    )


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"scope": "Cluster"}, "does not allow scope Cluster in team"),
        ({"redis": {"enabled": False}}, "or give spec.locations.redis.address"),
        ({"patches": [{"target": {"kind": "RoleBinding"}, "merge": {}}]}, "cannot touch a RoleBinding"),
        ({"locations": {"redis": {"address": "redis://:hunter2@127.0.0.1"}}}, "holds a password"),
    ],
)
def test_admission_denies(cluster, spec, complaint):
    with pytest.raises(ApiError, match=complaint) as denial:
        cluster.apply(instance("team", **spec))
    assert "hunter2" not in str(denial.value)


def test_a_second_instance_in_a_namespace_takes_nothing_and_leaves_quietly(cluster):
    before = held(cluster, instance("team"))
    cluster.apply(instance("team", "another"))
    assert (
        "already runs"
        in cluster.wait_condition("ArgoCDInstance", "another", "team", reason="Conflict")["message"]
    )
    cluster.delete("ArgoCDInstance", "another", "team")
    assert held(cluster, instance("team")) == before


def test_other_writers_are_not_fought_and_our_keys_come_back(cluster):
    obj = settle(cluster, instance("team", server={"replicas": 2}))
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "argocd-server"}
    cluster.apply(
        apikinds.AUTOSCALER.new("server", "team", spec={"scaleTargetRef": target, "maxReplicas": 9})
    )

    def autoscale():
        """Repeated, as an autoscaler does: the operator may see the change before the autoscaler."""
        cluster.patch(
            "Deployment", "argocd-server", "team", patch={"spec": {"replicas": 5}}, subresource="scale"
        )
        return "argosy.dev/autoscaled" in server(cluster, "team")["metadata"]["annotations"]

    eventually(autoscale)

    sidecar = {"template": {"spec": {"containers": [{"name": "mesh", "image": "mesh"}]}}}
    cluster.apply(apikinds.DEPLOYMENT.new("argocd-server", "team", spec=sidecar), manager="mesh")
    cluster.patch("Secret", "argocd-secret", "team", patch={"stringData": {"admin.password": "new"}})
    cluster.patch("ConfigMap", "argocd-cm", "team", patch={"data": {"ui.cssurl": "x", "installationID": "y"}})
    tracking = obj["status"]["tracking"].items()
    config = cluster.wait_for(
        "ConfigMap", "argocd-cm", "team", until=lambda cm: tracking <= cm["data"].items()
    )
    eventually(
        lambda: [
            e for e in cluster.list("Event", "team") if "argocd-cm" in e["message"] and "test" in e["message"]
        ]
    )

    settle(cluster, instance("team", server={"replicas": 2, "args": ["--loglevel=debug"]}))
    spec = server(cluster, "team")["spec"]
    assert spec["replicas"] == 5
    assert {container["name"] for container in spec["template"]["spec"]["containers"]} == {
        "argocd-server",
        "mesh",
    }
    assert config["data"]["ui.cssurl"] == "x"
    assert cluster.secret("argocd-secret", "team")["admin.password"] == "new"


def test_a_stuck_or_contested_namespace_holds_up_no_other(cluster):
    def listed():
        return cluster.secret("argocd-in-cluster", "team")["namespaces"]

    cluster.create_namespace("stuck", {MANAGED_BY_LABEL: "team"})
    eventually(lambda: listed() == "stuck,team")
    (binding,) = cluster.list("RoleBinding", "stuck")
    blocker = apikinds.CONFIG_MAP.new("blocker", "stuck")
    blocker["metadata"]["finalizers"] = ["example.com/forever"]
    cluster.apply(blocker)
    cluster.delete("Namespace", "stuck", wait=False)
    cluster.create_namespace("taken")
    role = binding["roleRef"] | {"name": "view"}
    cluster.apply(apikinds.ROLE_BINDING.new(binding["metadata"]["name"], "taken", roleRef=role))
    for name in ("taken", "then"):
        cluster.create_namespace(name, {MANAGED_BY_LABEL: "team"})
    eventually(lambda: listed() == "team,then")
    warning = cluster.wait_condition("ArgoCDInstance", "argocd", "team", type="Warning", status="True")
    assert "taken" in warning["message"]
    assert cluster.list("RoleBinding", "taken")[0]["roleRef"] == role


def refusing_webhook(namespace):
    """It fails closed, and its Service does not exist."""
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["rolebindings"], "operations": ["*"]}
    webhook = {
        "name": "bindings.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": {"name": "missing", "namespace": namespace}},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        "rules": [rule],
    }
    return apikinds.VALIDATING_WEBHOOKS.new(namespace, webhooks=[webhook])


def test_trouble_in_an_inviting_namespace_is_told_there_and_holds_up_nothing_of_the_instance(cluster):
    def invite(name):
        cluster.apply(xnamespace(name, managedBy="host"))

    def is_refused(namespace):
        trial = apikinds.ROLE_BINDING.new("trial", namespace, roleRef=binding["roleRef"])
        try:
            return not cluster.apply(trial, dry_run=True)
        except ApiError:
            return True

    settle(cluster, instance("host", acceptNamespaces=["guest-*"]))
    for name in ("guest-fine", "guest-held", "guest-locked", "guest-gone"):
        invite(name)
        cluster.wait_ready("XNamespace", name)
    for name in ("guest-squat", "guest-quota", "guest-hook"):
        cluster.apply(xnamespace(name))
        cluster.wait_ready("XNamespace", name)
    (binding,) = cluster.list("RoleBinding", "guest-fine", labels=PART_OF)
    name, no_bindings = binding["metadata"]["name"], {"count/rolebindings.rbac.authorization.k8s.io": "0"}

    cluster.apply(apikinds.ROLE_BINDING.new(name, "guest-squat", roleRef=binding["roleRef"]))
    cluster.apply(apikinds.RESOURCE_QUOTA.new("none", "guest-quota", spec={"hard": no_bindings}))
    cluster.apply(refusing_webhook("guest-hook"), refusing_webhook("guest-locked"))
    for namespace in ("guest-held", "guest-gone"):
        cluster.patch("RoleBinding", name, namespace, patch={"metadata": {"finalizers": ["example.com/a"]}})
    cluster.delete("RoleBinding", name, "guest-held", wait=False)
    cluster.delete("Namespace", "guest-gone", wait=False)
    eventually(lambda: all(map(is_refused, ("guest-quota", "guest-hook", "guest-locked"))))
    causes = {
        "guest-squat": "someone else made RoleBinding",
        "guest-quota": "quota: none",
        "guest-hook": "bindings.example.com",
        "guest-held": "remove its finalizers",
        "stranger": "does not accept stranger",
    }
    for namespace in causes:
        invite(namespace)
    cluster.apply(xnamespace("guest-locked"))  # Its binding is withdrawn, and cannot be deleted.

    for namespace, cause in causes.items():
        assert (
            cause in cluster.wait_condition("XNamespace", namespace, type="Stalled", status="True")["message"]
        )
    eventually(lambda: cluster.secret("argocd-in-cluster", "host")["namespaces"] == "guest-fine,host")
    host = settle(cluster, instance("host", acceptNamespaces=["guest-*"], dex={"enabled": False}))
    assert condition_of(host, "Stalled") is None
    assert cluster.get("Deployment", "argocd-dex-server", "host") is None
    cluster.delete("ArgoCDInstance", "argocd", "host")
    assert cluster.list("RoleBinding", "guest-fine", labels=PART_OF) == []


def test_rights_that_were_dropped_while_the_operator_was_down_go(sandbox, cluster):
    def cluster_wide(namespace):
        return [ref for ref in held(cluster, instance(namespace)) if not ref.namespace]

    cluster.apply(platform(clusterScopedNamespaces=["narrowed", "withdrawn"]))
    for namespace in ("narrowed", "withdrawn"):
        eventually(lambda n=namespace: settle(cluster, instance(n, scope="Cluster")))
        assert len(cluster_wide(namespace)) == 4

    sandbox.operator.stop()
    cluster.delete("ValidatingWebhookConfiguration", "argosy")
    cluster.create_namespace("then")
    eventually(lambda: cluster.apply(instance("narrowed"), platform(clusterScopedNamespaces=["narrowed"])))
    sandbox.start_operator()

    eventually(
        lambda: (
            not (cluster_wide("narrowed") or cluster_wide("withdrawn") or cluster.list("RoleBinding", "then"))
        )
    )
    assert cluster.secret("argocd-in-cluster", "narrowed")["namespaces"] == "narrowed"
    cluster.wait_condition("ArgoCDInstance", "argocd", "withdrawn", reason="Forbidden")
    assert server(cluster, "withdrawn")


def test_a_new_default_version_moves_only_new_instances(cluster):
    cluster.apply(platform(defaultVersion="v3.1.9"))
    eventually(lambda: settle(cluster, instance("late"))["status"]["version"] == "v3.1.9")
    assert settle(cluster, instance("narrowed", dex={"enabled": False}))["status"]["version"] == "v3.4.7"


def test_a_namespace_goes_although_its_apps_hold_finalizers(cluster):
    finalizers = ["resources-finalizer.argocd.argoproj.io"]
    cluster.apply(application("late", "git://127.0.0.1:1/web", finalizers=finalizers))
    cluster.delete("Namespace", "late")
    assert cluster.list("Application") == []
