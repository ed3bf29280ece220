"""Real Argo CD, booted from what the operator wrote."""

import contextlib
import itertools
import subprocess

import pytest

from argosy.argocd.workloads import MANAGED_BY_LABEL
from argosy.core.apikinds import APPLICATION_SET
from argosy.core.status import condition_of
from argosy.sandbox import programs
from argosy.sandbox.ports import Ports
from tests.support.certificates import loopback_key_pair
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.instance_plans import secret, switched
from tests.support.instances import application, greeting, instance
from tests.support.teams import children_of

RESTRICTED = {"pod-security.kubernetes.io/enforce": "restricted"}
CASCADE = "resources-finalizer.argocd.argoproj.io"
KEY_PAIR = loopback_key_pair()
CA = {"name": "hub", "key": "ca.crt"}
AT_THE_HUB = {
    "repoServer": {"address": "argocd-repo-server-external.argocd.svc:8081", "caSecretRef": CA},
    "redis": {
        "address": "rediss://argocd-redis-external.argocd.svc:6380/2",
        "passwordSecretRef": {"name": "hub", "key": "password"},
        "caSecretRef": CA,
    },
    "dex": {"address": "argocd-dex-server.argocd.svc:5556"},
}


def hub(version):
    expose = {"tlsSecretName": "serving", "allowFrom": [{"namespaceSelector": {}}]}
    parts = {
        "repoServer": {"expose": expose},
        "redis": {"expose": expose},
        "notifications": {"enabled": True},
    }
    return instance("argocd", version=version, scope="Cluster", **parts)


@pytest.fixture(scope="module")
def repository(sandbox):
    return sandbox.repository("web", greeting("first"))


def start(cluster, *instances):
    for obj in instances:
        cluster.create_namespace(obj["metadata"]["namespace"], RESTRICTED)
        cluster.apply(obj)
    return [cluster.wait_ready("ArgoCDInstance", "argocd", obj["metadata"]["namespace"]) for obj in instances]


def stop(cluster, namespace):
    cluster.delete("ArgoCDInstance", "argocd", namespace)
    eventually(lambda: not cluster.list("Pod", namespace))


def assert_delivers(cluster, repository, namespace, text):
    revision = repository.commit(greeting(text))
    cluster.refresh("web", namespace)
    cluster.wait_synced("web", namespace, revision=revision)
    assert cluster.get("ConfigMap", "greeting", namespace)["data"] == {"text": text}


def assert_nothing_restarted(cluster, namespace):
    statuses = [
        s for pod in cluster.list("Pod", namespace) for s in pod["status"].get("containerStatuses", [])
    ]
    assert statuses and not [status for status in statuses if status["restartCount"]]


def app_error(cluster, name, namespace):
    return eventually(
        lambda: cluster.get("Application", name, namespace)["status"]["conditions"][0]["message"]
    )


def wait_until_told(cluster, namespace, *causes):
    def tells(obj):
        return all(cause in condition_of(obj, "Ready")["message"] for cause in causes)

    cluster.wait_for("ArgoCDInstance", "argocd", namespace, until=tells)


def lend_the_hub(cluster, namespace):
    password = cluster.secret("argocd-redis", "argocd")["auth"]
    cluster.create_namespace(namespace, RESTRICTED)
    cluster.apply(secret("hub", {"password": password, "ca.crt": KEY_PAIR["tls.crt"]}, namespace))
    return password


def test_two_versions_sync_apps_of_one_name_side_by_side(cluster, repository):
    notifying = {"notifications": {"enabled": True}}
    start(
        cluster,
        instance("old", version="2.12.3", **notifying),
        instance("new", version="v3.4.3", **notifying),
    )
    for namespace in ("old", "new"):
        cluster.apply(application(namespace, repository.url, finalizers=[CASCADE]))
        assert_delivers(cluster, repository, namespace, f"to {namespace}")
        assert_nothing_restarted(cluster, namespace)
        assert len(cluster.list("ReplicaSet", namespace)) == 6, "a workload was rolled while it booted"
    passwords = [cluster.secret("argocd-initial-admin-secret", each)["password"] for each in ("old", "new")]
    assert "old/web" in cluster.argocd("old")("app", "list").stdout
    with pytest.raises(AssertionError, match="Invalid username or password"):
        cluster.argocd("new", password=passwords[0])


@pytest.mark.parametrize(("namespace", "other"), [("old", "new"), ("new", "old")])
def test_neither_can_write_in_the_others_namespace(sandbox, cluster, namespace, other):
    url = sandbox.repository("stray", greeting("stray", "stray")).url
    cluster.apply(application(namespace, url, other, name="stray"))
    assert "is not managed" in app_error(cluster, "stray", namespace)
    assert cluster.get("ConfigMap", "stray", other) is None
    account = f"--as=system:serviceaccount:{namespace}:argocd-application-controller"
    answers = [
        cluster.kubectl("auth", "can-i", "create", "configmaps", account, "-n", place, check=False).stdout
        for place in (namespace, other)
    ]
    assert answers == ["yes\n", "no\n"]
    cluster.delete("Application", "stray", namespace)


def test_deleting_an_instance_leaves_what_it_deployed_and_nothing_hangs(cluster):
    deployed = cluster.get("ConfigMap", "greeting", "old")
    stop(cluster, "old")
    assert children_of(cluster, instance("old")) == []
    cluster.delete("Application", "web", "old")
    assert cluster.get("ConfigMap", "greeting", "old")["metadata"]["uid"] == deployed["metadata"]["uid"]


def test_an_upgrade_in_place_keeps_the_app_synced_and_the_logins_working(cluster, repository):
    cluster.create_namespace("argocd", RESTRICTED)
    cluster.apply(secret("serving", KEY_PAIR, "argocd"))
    start(cluster, hub("3.3.6"))
    cluster.apply(application("argocd", repository.url))
    cluster.wait_synced("web", "argocd")
    before = cluster.get("ConfigMap", "greeting", "argocd")
    keys = cluster.secret("argocd-secret", "argocd")

    (upgraded,) = start(cluster, hub("3.4.3"))
    assert upgraded["status"]["version"] == "v3.4.3"
    argocd = cluster.argocd("argocd")
    assert "argocd-server: v3.4.3" in argocd("version", "--short").stdout
    assert "Synced to main" in argocd("app", "get", "web", "--hard-refresh").stdout
    assert argocd("app", "list").stdout.splitlines()[1].split()[0] == "argocd/web"
    assert cluster.get("ConfigMap", "greeting", "argocd") == before
    assert cluster.secret("argocd-secret", "argocd") == keys
    assert_nothing_restarted(cluster, "argocd")


def test_apps_of_one_name_share_a_labelled_namespace_and_neither_claims_the_others(sandbox, cluster):
    cluster.create_namespace("shared", {MANAGED_BY_LABEL: "new"})
    eventually(lambda: cluster.secret("argocd-in-cluster", "new")["namespaces"] == "new,shared")
    for namespace in ("argocd", "new"):
        url = sandbox.repository(f"of-{namespace}", greeting("hello", namespace)).url
        cluster.apply(application(namespace, url, "shared", name="guest"))
        eventually(lambda n=namespace: cluster.refresh("guest", n) or cluster.get("ConfigMap", n, "shared"))
        resources = cluster.wait_synced("guest", namespace)["status"]["resources"]
        assert [resource["name"] for resource in resources] == [namespace]
    assert cluster.get("ConfigMap", "argocd", "shared")


def test_a_core_instance_syncs_once_a_mistake_that_crashed_its_controller_is_fixed(cluster, repository):
    core = {"profile": "core", "applicationSet": {"enabled": False}}
    cluster.create_namespace("edge", RESTRICTED)
    cluster.apply(instance("edge", **core, controller={"args": ["--no-such-flag"]}))
    eventually(lambda: "unknown flag" in cluster.sandbox.pod_log("edge", "argocd-application-controller"))
    wait_until_told(cluster, "edge", "argocd-application-controller keeps exiting with code 1")
    start(cluster, instance("edge", **core))
    cluster.apply(application("edge", repository.url))
    assert_delivers(cluster, repository, "edge", "to the edge")
    assert len(cluster.list("Pod", "edge")) == 3
    stop(cluster, "edge")


def test_an_instance_says_why_its_pods_do_not_run(cluster):
    token = {"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "missing", "key": "token"}}}
    broken = {
        "profile": "core",
        "applicationSet": {"enabled": False},
        "redis": {"image": "localhost/none:1"},
        "repoServer": {"env": [token]},
        "controller": {"priorityClassName": "unknown"},
    }
    cluster.create_namespace("broken")
    cluster.apply(instance("broken", **broken))
    wait_until_told(
        cluster,
        "broken",
        "argocd-redis: container redis cannot start (ErrImagePull)",
        'argocd-repo-server cannot start (CreateContainerConfigError): secret "missing" not found',
        "argocd-application-controller: its Pods are refused: no PriorityClass with name unknown",
    )
    stop(cluster, "broken")


def test_a_lone_controller_syncs_through_the_hub_and_trusts_only_its_certificate(cluster, repository):
    password = lend_the_hub(cluster, "spoke")
    redis = AT_THE_HUB["redis"] | {"database": 3, "address": "argocd-redis-external.argocd.svc:6380"}
    (spoke,) = start(
        cluster, instance("spoke", **switched({"controller"}), locations=AT_THE_HUB | {"redis": redis})
    )
    assert condition_of(spoke, "Warning") is None
    cluster.apply(application("spoke", repository.url))
    assert_delivers(cluster, repository, "spoke", "through the hub")
    assert len(cluster.list("Pod", "spoke")) == 1

    url = f"redis://default:{password}@{cluster.service_address('argocd-redis', 'argocd', 6379)}/3"
    eventually(
        lambda: (
            "resources-tree|web" in run_program(programs.program("redis-cli"), "-u", url, "keys", "*").stdout
        )
    )

    stranger = loopback_key_pair("stranger")["tls.crt"]
    cluster.apply(secret("hub", {"password": password, "ca.crt": stranger}, "spoke"))
    eventually(
        lambda: (
            cluster.refresh("web", "spoke")
            or "unknown authority" in str(cluster.get("Application", "web", "spoke"))
        )
    )
    stop(cluster, "spoke")


def test_every_mix_of_own_and_remote_dependencies_syncs(cluster, repository):
    """With the first test's, these are all the Pods that the 63 combinations have."""
    lend_the_hub(cluster, "new")
    on = {"server", "controller", "applicationSet", *AT_THE_HUB}
    # One switch at a time, through all eight states. Dex goes most often, as only the server depends on it.
    for step, key in enumerate(itertools.islice(itertools.cycle(["dex", "repoServer", "dex", "redis"]), 7)):
        on ^= {key}
        elsewhere = {key: location for key, location in AT_THE_HUB.items() if key not in on}
        start(cluster, instance("new", **switched(on), locations=elsewhere))
        assert_delivers(cluster, repository, "new", f"step {step}")
        assert_nothing_restarted(cluster, "new")
    assert "ConfigMap" in cluster.argocd("new")("app", "resources", "web").stdout
    for namespace in ("new", "argocd"):
        stop(cluster, namespace)


@pytest.fixture
def sentinel(tmp_path):
    """The address of a sentinel, whose redis knows only the user `argo`."""
    ports = Ports()
    master, watcher = ports.take(), ports.take()
    configs = {
        "master": f"port {master}\nuser default off\nuser argo on >secret ~* &* +@all\n",
        "watcher": f"port {watcher}\nrequirepass watch\nsentinel monitor cache 127.0.0.1 {master} 1\n"
        "sentinel auth-user cache argo\nsentinel auth-pass cache secret\n",
    }
    with contextlib.ExitStack() as stack:
        stack.callback(ports.close)
        for name, config in configs.items():
            (tmp_path / name).write_text(f"bind 127.0.0.1\n{config}")
            command = [programs.program("redis-server"), name, *(["--sentinel"] if name == "watcher" else [])]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.kill)
        yield f"127.0.0.1:{watcher}"


def test_the_ha_profile_syncs_an_application_set_through_sentinel(cluster, repository, sentinel):
    cluster.create_namespace("ha", RESTRICTED)
    cluster.apply(secret("cache", {"redis": "secret", "sentinel": "watch"}, "ha"))
    passwords = {key: {"passwordSecretRef": {"name": "cache", "key": key}} for key in ("redis", "sentinel")}
    sentinels = {"addresses": [sentinel], "masterName": "cache", **passwords["sentinel"]}
    redis = {"sentinel": sentinels, "username": "argo", **passwords["redis"]}
    start(cluster, instance("ha", profile="ha", controller={"shards": 2}, locations={"redis": redis}))

    repository.commit({"apps/web/README": ""})
    git = {"repoURL": repository.url, "revision": "main", "directories": [{"path": "apps/*"}]}
    template = {"metadata": {"name": "{{path.basename}}"}, "spec": application("ha", repository.url)["spec"]}
    cluster.apply(
        APPLICATION_SET.new("apps", "ha", spec={"generators": [{"git": git}], "template": template})
    )
    cluster.wait_synced("web", "ha")
    assert "ConfigMap" in cluster.argocd("ha")("app", "resources", "web").stdout
    assert len(cluster.list("Pod", "ha")) == 9
    assert_nothing_restarted(cluster, "ha")
