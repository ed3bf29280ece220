"""An Argo CD whose ApplicationSet controller has a policy of its own. tests/e2e runs the real one."""

import pytest

from argosy.argocd.application_set_policy import OVERRIDE, POLICY
from argosy.argocd.application_status import RESOURCES_FINALIZER
from argosy.argocd.settings_keys import PARAMS_CM
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.marks import PAUSED
from argosy.core.status import pause_failure
from argosy.fleet.clusters.model import DELETE_WORKLOADS, TargetCluster
from tests.fleet.components.simulation import three_clusters, waves
from tests.support.fleet import NAMESPACE, registered

OLD, NEW = "1.0.0", "1.1.0"


def params(data):
    return CONFIG_MAP.new(PARAMS_CM, NAMESPACE, data=data)


@pytest.mark.parametrize("policy", ["create-only", "create-delete"])
def test_without_updates_the_rollout_stalls_names_the_key_and_fails_no_cluster(policy):
    hub = three_clusters(rollout=waves(onFailure="Rollback"))
    hub.put(params({POLICY: policy}), registered("d"))
    hub.release(NEW)
    hub.run(3600)
    assert (hub.ready()[0], hub.versions()) == ("ApplicationSetPolicy", dict.fromkeys("abcd", OLD))
    assert f"{POLICY} is {policy}" in hub.ready()[1]

    hub.put(params({POLICY: policy, OVERRIDE: "true"}))
    hub.run()

    assert (hub.ready()[0], hub.versions()) == ("Reconciled", dict.fromkeys("abcd", NEW))


def test_a_pause_that_argo_cd_will_not_carry_out_says_so():
    hub = three_clusters()
    hub.put(params({POLICY: "create-only"}))
    hub.annotate({PAUSED: "incident"})
    hub.reconcile()
    assert f"{POLICY} is create-only" in pause_failure(hub.component())


@pytest.mark.parametrize("paused", [None, "incident"])
@pytest.mark.parametrize(
    ("data", "finalized"), [({POLICY: "sync"}, ["b"]), ({OVERRIDE: "false"}, ["b"]), ({POLICY: ""}, [])]
)
def test_a_cluster_that_leaves_with_its_workloads_gets_the_finalizer_from_the_set(data, finalized, paused):
    hub = three_clusters()
    hub.annotate({PAUSED: paused})
    for name, annotations in (("b", {DELETE_WORKLOADS: "true"}), ("c", {})):
        leaving = TargetCluster.api_kind().new(name, NAMESPACE, annotations=annotations)
        leaving["metadata"]["deletionTimestamp"] = hub.tick()
        hub.put(leaving, params(data))
    hub.run(60)
    apps = hub.apps()
    assert [
        name for name in "abc" if RESOURCES_FINALIZER in apps[name]["metadata"]["finalizers"]
    ] == finalized
