"""Clusters join, stay and leave, with real Argo CD. The tests take turns on one remote cluster."""

import base64
import json
import sys
from dataclasses import replace

import pytest
import yaml

from argosy.core.apikinds import APPLICATION, SECRET
from argosy.core.objects import canonical_json, dig, encode_data, labels_of
from argosy.core.status import condition_of
from argosy.fleet.clusters.model import TargetCluster
from argosy.kube.errors import ApiError
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, component, fleet_project, kubeconfig_secret, labelled
from tests.support.instances import instance
from tests.support.listeners import ConnectProxy, SilentServer

pytestmark = pytest.mark.sandbox(clusters=1)

NAME_LABEL = "cluster.x-k8s.io/cluster-name"

DISCOVERY = f"""
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: clusters.cluster.x-k8s.io}}
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {{kind: Cluster, plural: clusters}}
  versions: [{{name: v1beta2, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object}}}}}}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {{name: eu-1, namespace: clusters, labels: {{region: europe}}}}
---
apiVersion: argosy.dev/v1
kind: ClusterDiscovery
metadata: {{name: cluster-api, namespace: argocd}}
spec:
  namespaces: [clusters]
  secrets: {{matchExpressions: [{{key: {NAME_LABEL}, operator: Exists}}]}}
  nameFromLabel: {NAME_LABEL}
  labelsFrom: {{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster}}
  labels: {{env: prod}}
"""

REFUSE_ONE_TOKEN = """
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: first-token}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [configmaps]}}]
  validations:
    - expression: >-
        !('JTI={jti}' in
          request.userInfo.?extra[?'authentication.kubernetes.io/credential-id'].orValue([]))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: first-token}}
spec: {{policyName: first-token, validationActions: [Deny]}}
"""


@pytest.fixture(scope="module")
def remote(sandbox, cluster):
    for namespace in ("argocd", "clusters", "team"):
        cluster.create_namespace(namespace)
    cluster.apply(instance("argocd", "hub", server={"enabled": False}), fleet_project(), DISCOVERY)
    (remote,) = sandbox.remotes
    for namespace in ("shop", "blog", "mesh"):
        remote.create_namespace(namespace)
    return remote


@pytest.fixture(scope="module")
def repository(sandbox):
    return sandbox.repository("apps", {"app/settings.yaml": settings("1")})


def settings(version):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  version: '{version}'\n"


def application(name, repository, cluster_name, namespace, finalizers=()):
    spec = {
        "project": "fleet",
        "source": {"repoURL": repository.url, "path": "app"},
        "destination": {"name": cluster_name, "namespace": namespace},
        "syncPolicy": {"automated": {}},
    }
    app = APPLICATION.new(name, "argocd", spec=spec)
    app["metadata"]["finalizers"] = list(finalizers)
    return app


def fleet_component(name, repository, env, namespace):
    source = {"repoURL": repository.url, "path": "app"}
    place = {"clusters": labelled(env=env), "destination": {"namespace": namespace}}
    return component(name, project="fleet", source=source, **place)


def kubeconfig(remote, user=None, **cluster):
    config = yaml.safe_load(remote.kubeconfig_text())
    config["clusters"][0]["cluster"] |= {key.replace("_", "-"): value for key, value in cluster.items()}
    config["users"][0]["user"] = user or config["users"][0]["user"]
    return yaml.safe_dump(config)


def token_of(cluster, name):
    return json.loads(cluster.secret(f"cluster-{name}", "argocd")["config"])["bearerToken"]


def claims_of(token):
    return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))


def answer_to(sandbox, remote, token, method, path, body=None):
    client = sandbox.open_client(replace(remote.connection, token=token))
    try:
        sandbox.run(client.request(method, path, body))
    except ApiError as refusal:
        return refusal.code
    return 200


def account_objects(remote):
    kinds = ("ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")
    return [
        obj for kind in kinds for obj in remote.list(kind, labels={"app.kubernetes.io/managed-by": "argosy"})
    ]


def discoverable(remote):
    return kubeconfig_secret("eu-1-kubeconfig", "clusters", remote.kubeconfig_text(), {NAME_LABEL: "eu-1"})


class TestADiscoveredCluster:
    def test_joins_and_is_synced_to_under_a_token_of_its_own(self, cluster, remote, repository):
        cluster.apply(discoverable(remote))
        status = cluster.wait_ready("TargetCluster", "eu-1", "argocd")["status"]
        cluster.wait_ready("ArgoCDInstance", "hub", "argocd")
        cluster.apply(
            application("shop", repository, "eu-1", "shop", ["resources-finalizer.argocd.argoproj.io"])
        )
        cluster.apply(fleet_component("mesh", repository, "prod", "mesh"))
        remote.wait_for("ConfigMap", "settings", "shop")
        remote.wait_for("ConfigMap", "settings", "mesh")

        account = f"system:serviceaccount:{status['serviceAccount'].replace('/', ':')}"
        assert ("configmaps", "shop", "settings") in [write[1:4] for write in remote.writes(account)]
        claims = claims_of(token_of(cluster, "eu-1"))
        assert (claims["sub"], claims["exp"] - claims["iat"]) == (account, 30 * 86400)
        assert (status["reachable"], status["kubernetesVersion"][:3]) == (True, "v1.")
        labels = labels_of(cluster.get("Secret", "cluster-eu-1", "argocd"))
        assert (labels["env"], labels["region"]) == ("prod", "europe")

    def test_renews_its_token_without_the_kubeconfig_and_syncs_go_on(
        self, sandbox, cluster, remote, repository
    ):
        first = token_of(cluster, "eu-1")
        # A token cannot be made to expire in under ten minutes, so the cluster is told to refuse this one.
        remote.apply(REFUSE_ONE_TOKEN.format(jti=claims_of(first)["jti"]))
        cluster.delete("Secret", "eu-1-kubeconfig", "clusters")
        cluster.wait_condition("TargetCluster", "eu-1", "argocd", type="Warning", reason="SourceMissing")

        cluster.patch("TargetCluster", "eu-1", "argocd", patch={"spec": {"bootstrap": {"renewAfter": "10s"}}})
        eventually(lambda: token_of(cluster, "eu-1") != first)
        cluster.patch("TargetCluster", "eu-1", "argocd", patch={"spec": {"bootstrap": {"renewAfter": "1d"}}})
        cluster.wait_ready("TargetCluster", "eu-1", "argocd")

        write = ("POST", "/api/v1/namespaces/shop/configmaps", {"metadata": {"generateName": "probe-"}})
        eventually(lambda: answer_to(sandbox, remote, first, *write) == 422)
        repository.commit({"app/settings.yaml": settings("2")})
        cluster.refresh("shop")
        remote.wait_for("ConfigMap", "settings", "shop", until=lambda live: live["data"]["version"] == "2")

    def test_costs_no_write_when_the_operator_restarts(self, sandbox, cluster):
        def writes():
            return [
                write for write in cluster.writes() if "eu-1" in write.name and write.resource != "events"
            ]

        sandbox.operator.stop()
        before = writes()
        operator = sandbox.start_operator()
        eventually(lambda: 'argosy_cluster_reachable{name="eu-1",namespace="argocd"} 1' in operator.metrics())
        assert writes() == before

    def test_leaves_for_good_and_its_workloads_stay(self, sandbox, cluster, remote):
        cluster.apply(discoverable(remote))
        cluster.wait_for(
            "TargetCluster", "eu-1", "argocd", until=lambda obj: not condition_of(obj, "Warning")
        )
        token = token_of(cluster, "eu-1")

        assert cluster.argosy("cluster", "leave", "eu-1").stdout == "eu-1 has left\n"

        assert answer_to(sandbox, remote, token, "GET", "/api/v1/namespaces") in (401, 403)
        assert cluster.get("Secret", "cluster-eu-1", "argocd") is None
        cluster.wait_for("ClusterDiscovery", "cluster-api", "argocd", until=lambda obj: obj["status"]["left"])
        eventually(lambda: account_objects(remote) == [])
        eventually(lambda: answer_to(sandbox, remote, token, "GET", "/version") == 401)
        assert cluster.get("TargetCluster", "eu-1", "argocd") is None
        eventually(lambda: cluster.list("Application", "argocd") == [])
        assert remote.get("ConfigMap", "settings", "shop") and remote.get("ConfigMap", "settings", "mesh")
        assert token not in "".join(each.log() for each in sandbox.operators) + canonical_json(
            cluster.list("Event")
        )


@pytest.fixture(scope="class")
def proxy(remote):
    with ConnectProxy(remote.server) as proxy:
        yield proxy


@pytest.fixture(scope="class")
def join(cluster, remote, proxy, tmp_path_factory):
    """Only the proxy leads to the server in this kubeconfig, and only a plugin knows the token."""
    credential = json.dumps({"kind": "ExecCredential", "status": {"token": remote.connection.token}})
    plugin = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": sys.executable,
        "args": ["-c", f"print({credential!r})"],
    }
    path = tmp_path_factory.mktemp("laptop") / "kubeconfig"
    with SilentServer() as front:
        route = {"proxy_url": f"http://{proxy.address}", "tls_server_name": "kubernetes.default.svc"}
        path.write_text(kubeconfig(remote, {"exec": plugin}, server=f"https://{front.address}", **route))
        source = ("--from-kubeconfig", path, "--from-context", remote.name)
        yield lambda *words, **options: cluster.argosy("cluster", "join", *words, *source, **options)


class TestAClusterBehindAProxyThatJoinsByHand:
    def test_gets_only_its_namespaces(self, sandbox, cluster, remote, repository, join):
        scope = ("--manage-namespace", "blog", "--manage-namespace", "shop")
        joined = json.loads(join("edge", "--label", "env=lab", *scope, "-o", "json").stdout)
        cluster.apply(fleet_component("blog", repository, "lab", "blog"))
        remote.wait_for("ConfigMap", "settings", "blog")

        token = token_of(cluster, "edge")
        assert claims_of(token)["sub"].endswith(joined["serviceAccount"].replace("/", ":"))
        assert answer_to(sandbox, remote, token, "GET", "/api/v1/namespaces/kube-system/secrets") == 403
        assert labels_of(cluster.get("Secret", "cluster-edge", "argocd"))["env"] == "lab"
        secrets = {s["metadata"]["name"] for s in cluster.list("Secret", "argocd")}
        assert "argosy-join-edge" not in secrets
        assert not any(remote.connection.token in str(cluster.secret(name, "argocd")) for name in secrets)

    def test_cannot_join_under_a_second_name(self, join):
        refused = join("twin", check=False)
        assert (refused.returncode, "has joined already, as edge" in refused.stderr) == (1, True)

    def test_joins_again_right_after_its_account_was_deleted(self, sandbox, cluster, remote, join):
        leaked = token_of(cluster, "edge")
        *_, namespace, name = claims_of(leaked)["sub"].split(":")
        remote.delete("ServiceAccount", name, namespace)

        join("edge")

        token = token_of(cluster, "edge")
        assert token != leaked
        assert answer_to(sandbox, remote, token, "GET", "/api/v1/namespaces/blog/configmaps") == 200

    def test_gives_up_a_namespace_by_itself(self, cluster, remote):
        cluster.patch("TargetCluster", "edge", "argocd", patch={"spec": {"namespaces": ["blog"]}})
        eventually(lambda: cluster.secret("cluster-edge", "argocd")["namespaces"] == "blog")
        assert remote.list("Role", "shop") == []

    def test_can_leave_with_its_workloads(self, cluster, remote):
        cluster.argosy("cluster", "leave", "edge", "--delete-workloads")
        assert remote.get("ConfigMap", "settings", "blog") is None
        eventually(lambda: account_objects(remote) == [])
        eventually(lambda: cluster.list("Application", "argocd") == [])

    def test_can_be_removed_when_it_is_dead(self, cluster, repository, join, proxy):
        join("dead")
        cluster.apply(
            application("lost", repository, "dead", "blog", ["resources-finalizer.argocd.argoproj.io"])
        )
        proxy.server_close()

        stuck = cluster.argosy("cluster", "leave", "dead", check=False)
        assert (stuck.returncode, "--force" in stuck.stderr.splitlines()[-1]) == (1, True)
        assert cluster.get("Secret", "cluster-dead", "argocd")
        cluster.argosy("cluster", "leave", "dead", "--force")
        assert cluster.get("Secret", "cluster-dead", "argocd") is None
        assert cluster.get("Application", "lost", "argocd") is None


def test_clusters_that_hang_delay_no_other_and_a_rotated_token_arrives(cluster, remote):
    def credentials(token):
        return SECRET.new(
            "given", "argocd", data=encode_data({"token": token, "ca": remote.connection.ca_pem})
        )

    spec = {
        "server": remote.server,
        "caSecretRef": {"name": "given", "key": "ca"},
        "auth": {"bearer": {"tokenSecretRef": {"name": "given", "key": "token"}}},
    }
    hanging = [f"hangs-{number}" for number in range(20)]
    with SilentServer() as silent:
        for name in hanging:
            cluster.apply(
                bootstrapped(name, "argocd", kubeconfig(remote, server=f"https://{silent.address}/{name}"))
            )
        eventually(lambda: silent.waiting == len(hanging))
        cluster.apply(credentials("outdated"), TargetCluster.api_kind().new("given", "argocd", spec=spec))
        cluster.wait_condition("TargetCluster", "given", "argocd", reason="CredentialsRejected")
        cluster.apply(credentials(remote.connection.token))
        cluster.wait_ready("TargetCluster", "given", "argocd")
        assert token_of(cluster, "given") == remote.connection.token
    for name in hanging:
        cluster.wait_condition("TargetCluster", name, "argocd", reason="BootstrapFailed")
        cluster.delete("TargetCluster", name, "argocd", wait=False)
    eventually(lambda: len(cluster.list("TargetCluster", "argocd")) == 1)


def test_a_team_cannot_make_the_operator_contact_a_host_or_run_a_program(cluster, remote, tmp_path):
    ran = tmp_path / "ran"
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "touch", "args": [str(ran)]}
    with SilentServer() as silent:
        server = f"https://{silent.address}"
        cluster.apply(
            bootstrapped("outside", "team", kubeconfig(remote, server=server)),
            bootstrapped("program", "team", kubeconfig(remote, {"exec": plugin})),
            TargetCluster.api_kind().new(
                "given", "team", spec={"server": f"{server}/a", "auth": {"gcp": {}}}
            ),
        )
        cluster.wait_condition("TargetCluster", "outside", "team", reason="HostNotAllowed")
        cluster.wait_condition("TargetCluster", "program", "team", reason="KubeconfigRefused")
        assert dig(cluster.wait_ready("TargetCluster", "given", "team"), "status", "reachable") is None
        assert (silent.callers, ran.exists()) == ([], False)

        rules = {"outbound": {"allowedHosts": [silent.address]}}
        cluster.apply(
            {
                "apiVersion": "argosy.dev/v1",
                "kind": "Platform",
                "metadata": {"name": "default"},
                "spec": rules,
            }
        )
        eventually(lambda: silent.callers)
