"""Components in an Argo CD that others have shaped: with hand-written sets, or a policy for all sets."""

import pytest

from argosy.argocd.application_status import RESOURCES_FINALIZER
from argosy.core.apikinds import APPLICATION_SET, CONFIG_MAP
from argosy.core.marks import ADOPT, API_VERSION, OWNER_LABEL
from argosy.core.objects import ApiKind, dig, labels_of, ref_of
from argosy.core.snapshot import Snapshot
from argosy.core.stamping import stamped_child
from argosy.core.status import is_rolled_out
from argosy.core.world import Mode
from argosy.fleet.components.application_set import application_name
from argosy.fleet.components.kinds import FLEET_COMPONENT
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, component
from tests.support.instances import greeting, instance

pytestmark = pytest.mark.sandbox(clusters=1)


@pytest.fixture(scope="module")
def source(sandbox, cluster):
    cluster.create_namespace("argocd")
    cluster.apply(instance("argocd", scope="Cluster", profile="core"))
    cluster.apply(bootstrapped("edge", "argocd", sandbox.remotes[0].kubeconfig_text()))
    cluster.wait_ready("TargetCluster", "edge", "argocd")
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    return {"repoURL": sandbox.repository("addon", greeting("hello")).url, "path": "."}


def write_set_by_hand(sandbox, name, source):
    """Returns the UIDs of its Application and of that one's workload."""
    template = {
        "metadata": {"name": f"{name}-{{{{name}}}}", "finalizers": [RESOURCES_FINALIZER]},
        "spec": {
            "project": "default",
            "source": source,
            "destination": {"server": "{{server}}", "namespace": name},
            "syncPolicy": {"automated": {}, "syncOptions": ["CreateNamespace=true"]},
        },
    }
    generators = [{"list": {"elements": [{"name": "edge", "server": sandbox.remotes[0].server}]}}]
    spec = {"generators": generators, "template": template}
    sandbox.hub.apply(APPLICATION_SET.new(name, "argocd", annotations={ADOPT: "true"}, spec=spec))
    sandbox.remotes[0].wait_for(CONFIG_MAP, "greeting", name)
    return survivors(sandbox, name)


def survivors(sandbox, name):
    app = sandbox.hub.get("Application", f"{name}-edge", "argocd")
    workload = sandbox.remotes[0].get(CONFIG_MAP, "greeting", name)
    assert not dig(app, "metadata", "deletionTimestamp")
    return dig(app, "metadata", "uid"), dig(workload, "metadata", "uid")


def test_a_set_with_applications_of_its_own_is_not_adopted(sandbox, cluster, source):
    before = write_set_by_hand(sandbox, "refused", source)

    cluster.apply(component("refused", source=source))

    message = cluster.wait_condition("FleetComponent", "refused", "argocd", reason="Conflict")["message"]
    assert "owns Applications that Argosy did not make (refused-edge)" in message
    assert "`kubectl delete applicationset refused -n argocd --cascade=orphan`" in message
    assert ADOPT not in message
    cluster.delete("FleetComponent", "refused", "argocd")
    assert OWNER_LABEL not in labels_of(cluster.get("ApplicationSet", "refused", "argocd"))
    assert survivors(sandbox, "refused") == before


def test_deleting_a_component_that_has_adopted_one_leaves_its_applications_and_workloads(
    sandbox, cluster, source
):
    before = {name: write_set_by_hand(sandbox, name, source) for name in ("retain", "delete")}
    components = [component(name, source=source, deletionPolicy=name.title()) for name in before]
    cluster.apply(components)
    for name in before:
        cluster.wait_condition("FleetComponent", name, "argocd", reason="Conflict")
    sandbox.operator.stop()
    world = Snapshot(cluster.list("Secret", "argocd"), mode=Mode.LIVE)
    for obj in components:
        # As an operator that did adopt it: the old template's finalizers and source linger.
        (child,) = FLEET_COMPONENT.plan(obj, world).objects
        cluster.apply(stamped_child(child, ref_of(obj)), manager="argosy")
    for name in before:
        own = application_name(name, "edge")
        assert RESOURCES_FINALIZER in cluster.wait_for("Application", own, "argocd")["metadata"]["finalizers"]
        cluster.wait_for("Application", own, "argocd", until=lambda app: dig(app, "status", "history"))
        cluster.delete("FleetComponent", name, "argocd", wait=False)

    sandbox.start_operator()

    for name in before:
        for kind, gone in (("ApplicationSet", name), ("Application", application_name(name, "edge"))):
            eventually(lambda kind=kind, gone=gone: cluster.get(kind, gone, "argocd") is None)
        assert survivors(sandbox, name) == before[name]
        assert "ownerReferences" not in cluster.get("Application", f"{name}-edge", "argocd")["metadata"]


def set_policy(cluster, policy):
    def workload():
        return cluster.get("Deployment", "argocd-applicationset-controller", "argocd")

    generation = workload()["metadata"]["generation"]
    spec = {"extra": {"params": {"applicationsetcontroller.policy": policy}}}
    cluster.apply(ApiKind(API_VERSION, "ArgoCDConfig").new("policy", "argocd", spec=spec))
    eventually(lambda: (now := workload())["metadata"]["generation"] > generation and is_rolled_out(now))


def test_a_cluster_leaves_with_its_workloads_although_argo_cd_deletes_applications_itself(
    sandbox, cluster, source
):
    chart = {"Chart.yaml": "{apiVersion: v2, name: notifier, version: 1.0.0}"}
    chart["templates/greeting.yaml"] = greeting("{{ .Values.channel }}")["greeting.yaml"]
    # Argo CD rounds this number in the Application's status, which must count as fresh all the same.
    notifier = {"repoURL": sandbox.repository("notifier", chart).url, "values": {"channel": 2**53 + 1}}
    set_policy(cluster, "sync")
    cluster.apply(component("notifier", source=notifier, rollout={}))
    cluster.wait_ready("FleetComponent", "notifier", "argocd")
    for hand_written in cluster.list("ApplicationSet", "argocd"):
        if OWNER_LABEL not in labels_of(hand_written):
            cluster.delete("ApplicationSet", ref_of(hand_written).name, "argocd")
    assert sandbox.remotes[0].get(CONFIG_MAP, "greeting", "notifier")

    cluster.argosy("cluster", "leave", "edge", "--delete-workloads")

    assert sandbox.remotes[0].get(CONFIG_MAP, "greeting", "notifier") is None
