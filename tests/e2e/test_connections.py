"""Ways to a real API server. kubectl is the oracle, and every proxy and gateway is on loopback."""

import asyncio
import base64
import ipaddress
import itertools
import json
import re
import socket
import ssl
import subprocess
import sys
import urllib.request
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
import uvloop
from cryptography import x509

from argosy.argocd.cluster_secret import IN_CLUSTER_NAME, cluster_secret
from argosy.core.apikinds import APPLICATION
from argosy.core.marks import FINALIZER, OPERATOR_NAME
from argosy.core.objects import ApiKind, ref_of, with_metadata
from argosy.core.plan import Child
from argosy.core.stamping import stamped_child
from argosy.fleet.clusters.discovery_model import ClusterDiscovery
from argosy.fleet.clusters.model import TargetCluster
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, KubeError
from argosy.kube.kubeconfig import load_connection
from argosy.kube.tls import load_key_pair
from argosy.sandbox.programs import program
from tests.support.certificates import key_pair
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, kubeconfig_secret, labelled
from tests.support.listeners import ConnectProxy, Gateway, SocksProxy

pytestmark = pytest.mark.sandbox(pods=False)

NAME = "api.example"
ADDRESSES = [x509.IPAddress(ipaddress.ip_address(each)) for each in ("127.0.0.1", "::1", "0.0.0.0")]
ROOT = key_pair("root", [])
INTERMEDIATE = key_pair("intermediate", [], ROOT)
LEAF = key_pair("leaf", [x509.DNSName(NAME), *ADDRESSES], INTERMEDIATE, is_ca=False)
CLIENT = key_pair("client", [], ROOT, is_ca=False)
WHO_AM_I = ApiKind("authentication.k8s.io/v1", "SelfSubjectReview").new("me")
PROXY_VARIABLES = [
    case(f"{name}_proxy") for name in ("http", "https", "no") for case in (str.lower, str.upper)
]


def encoded(data):
    return base64.b64encode(data).decode()


def authority(data):
    return {"certificate-authority-data": encoded(data)}


def response(status, *headers, body=""):
    lines = [f"HTTP/1.1 {status} No", "Connection: close", f"Content-Length: {len(body)}", *headers]
    return "\r\n".join([*lines, "", body]).encode()


def plugin(*tokens):
    """Each run prints the next token, and no expiry."""
    script = (
        "import json, sys; runs = open(sys.argv[1], 'a'); tokens = sys.argv[2:];"
        "token = tokens[min(runs.tell(), len(tokens) - 1)]; runs.write('.');"
        "print(json.dumps(dict(apiVersion=API, kind='ExecCredential', status=dict(token=token))))"
    )
    api = "client.authentication.k8s.io/v1"
    args = ["-Sc", script.replace("API", repr(api)), "<runs>", *tokens]
    return {"exec": {"apiVersion": api, "command": sys.executable, "args": args, "interactiveMode": "Never"}}


@contextmanager
def kubectl_proxy(cluster):
    command = [program("kubectl"), "proxy", "--port=0", f"--kubeconfig={cluster.kubeconfig}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def rig(cluster):
    def gateway(pair, *chain, clients=None, ipv6=False):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificates = b"".join(each["tls.crt"] for each in (pair, *chain))
        load_key_pair(tls, certificates.decode(), pair["tls.key"].decode())
        if clients:
            tls.load_verify_locations(cadata=clients["tls.crt"].decode())
            tls.verify_mode = ssl.CERT_REQUIRED
        return stack.enter_context(Gateway(cluster.connection, tls, ipv6))

    cluster.create_namespace("argocd")
    with ExitStack() as stack:
        front = gateway(LEAF, INTERMEDIATE)
        listeners = {
            "front": front,
            "ipv6": gateway(LEAF, INTERMEDIATE, ipv6=True),
            "mutual": gateway(LEAF, INTERMEDIATE, clients=ROOT),
            "nameless": gateway(key_pair(NAME, [], ROOT, is_ca=False)),
            "plain": stack.enter_context(Gateway(cluster.connection, None)),
        }
        proxies = {
            "http": stack.enter_context(ConnectProxy(f"https://{front.address}", "me:p@ss")),
            "socks": stack.enter_context(SocksProxy(f"https://{front.address}", "me:p@ss")),
        }
        words = {name: listener.address for name, listener in listeners.items()}
        words |= {name: f"me:p%40ss@{proxy.address}" for name, proxy in proxies.items()}
        words |= {
            "port": front.port,
            "token": cluster.connection.token,
            "socks-alone": proxies["socks"].address,
        }

        words["signed-in"] = stack.enter_context(kubectl_proxy(cluster))

        def filled(text, **more):
            return re.sub(r"<([a-z0-9-]+)>", lambda word: str((words | more)[word[1]]), text)

        yield SimpleNamespace(front=front, proxies=proxies, filled=filled, gateway=gateway)


def kubeconfig(cluster=None, user=None):
    cluster = {"server": "https://<front>", **authority(ROOT["tls.crt"]), **(cluster or {})}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "x",
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user or {"token": "<token>"}}],
        "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
    }
    return json.dumps(config)


def case(name, works, cluster=None, user=None, *, via=None, env=None, answers=()):
    return pytest.param(works, via, kubeconfig(cluster, user), env or {}, answers, id=name)


# The variables never apply to loopback. 0.0.0.0 does not count as such, although Linux takes it there.
FAR = {"server": "https://0.0.0.0:<port>"}
BY_HTTP = {"HTTPS_PROXY": "http://<http>"}
BY_SOCKS = {"server": "https://localhost:<port>", "proxy-url": "socks5://<socks>", "tls-server-name": NAME}
CERTIFICATE = {
    "client-certificate-data": encoded(CLIENT["tls.crt"]),
    "client-key-data": encoded(CLIENT["tls.key"]),
}
NO_AUTHORITY = {"certificate-authority-data": None}

CASES = [
    case("the root", True),
    case("an intermediate", True, authority(INTERMEDIATE["tls.crt"])),
    case("the server's own certificate", True, authority(LEAF["tls.crt"])),
    case("another authority", False, authority(key_pair("other", [])["tls.crt"])),
    case("the system's roots", False, NO_AUTHORITY),
    case("insecure", True, NO_AUTHORITY | {"insecure-skip-tls-verify": True}),
    case("a comment in UTF-8", True, authority("# Főtanúsítvány\n".encode() + ROOT["tls.crt"])),
    case("a comment in Latin-1", True, authority(ROOT["tls.crt"] + "# Autorité\n".encode("latin-1"))),
    case("another name", False, {"tls-server-name": "other.example"}),
    case("only a common name", False, {"server": "https://<nameless>", "tls-server-name": NAME}),
    case("IPv6", True, {"server": "https://<ipv6>"}),
    case("no scheme, to kubectl proxy", True, {"server": "<signed-in>"} | NO_AUTHORITY),
    case("no scheme, so no token in the clear", False, {"server": "<plain>"} | NO_AUTHORITY),
    case("a client certificate", True, {"server": "https://<mutual>"}, CERTIFICATE | {"token": "<token>"}),
    case("no client certificate", False, {"server": "https://<mutual>"}),
    case("proxy-url", True, {"proxy-url": "http://<http>"}, via="http", env={"NO_PROXY": "*"}),
    case("SOCKS", True, BY_SOCKS, via="socks"),
    case("SOCKS without its password", False, BY_SOCKS | {"proxy-url": "socks5://<socks-alone>"}),
    case("SOCKS to another name", False, BY_SOCKS | {"tls-server-name": "other.example"}, via="socks"),
    case("HTTPS_PROXY", True, FAR, via="http", env=BY_HTTP),
    case("https_proxy without a scheme", True, FAR, via="http", env={"https_proxy": "<http>"}),
    case("HTTPS_PROXY with SOCKS", True, FAR, via="socks", env={"HTTPS_PROXY": "socks5://<socks>"}),
    case("HTTP_PROXY", True, FAR, env={"HTTP_PROXY": "http://<http>"}),
    case("HTTPS_PROXY and loopback", True, env=BY_HTTP),
    case(
        "proxy-url over HTTPS_PROXY", True, FAR | {"proxy-url": "socks5://<socks>"}, via="socks", env=BY_HTTP
    ),
    case("NO_PROXY by range", True, FAR, env=BY_HTTP | {"NO_PROXY": "example.com, 0.0.0.0/8"}),
    case("NO_PROXY by port", True, FAR, env=BY_HTTP | {"no_proxy": "0.0.0.0:<port>"}),
    case("NO_PROXY for another port", True, FAR, via="http", env=BY_HTTP | {"NO_PROXY": "0.0.0.0:1"}),
    case("a wrong token", False, user={"token": "wrong"}),
    case("a plugin", True, user=plugin("<token>")),
    case("a token beside a plugin", True, user=plugin("wrong") | {"token": "<token>"}),
    case(
        "impersonation",
        True,
        user={
            "token": "<token>",
            "as": "a",
            "as-uid": "1",
            "as-groups": ["b"],
            "as-user-extra": {"c/d": ["e"]},
        },
    ),
    case("Retry-After", True, answers=[response(503, "Retry-After: 0"), response(429, "Retry-After: 0")]),
]


def ask_kubectl(path):
    words = (
        "create",
        "--validate=false",
        "-f-",
        "-ojson",
        f"--kubeconfig={path}",
        f"--cache-dir={path}.cache",
    )
    result = run_program(program("kubectl"), *words, input=json.dumps(WHO_AM_I), check=False)
    print(result.stderr)
    return json.loads(result.stdout)["status"] if result.returncode == 0 else None


async def ask_argosy(path):
    try:
        async with Client(load_connection(path)) as client:
            return (await client.create(WHO_AM_I))["status"]
    except KubeError as failed:
        print(failed)
        return None


@pytest.mark.parametrize(("works", "via", "text", "env", "answers"), CASES)
def test_kubectl_and_argosy_agree(rig, tmp_path, monkeypatch, works, via, text, env, answers):
    """On whether the cluster is reached, as whom, and through which proxy."""
    for name in PROXY_VARIABLES:
        monkeypatch.setenv(name, rig.filled(env.get(name, "")))

    def outcome(name, ask):
        path = tmp_path / name
        path.write_text(rig.filled(text, runs=f"{path}.runs"))
        rig.front.answers = iter(answers)
        for proxy in rig.proxies.values():
            proxy.asked.clear()
        return ask(path), {name: set(proxy.asked) for name, proxy in rig.proxies.items() if proxy.asked}

    user, proxies = expected = outcome("kubectl", ask_kubectl)

    assert (user is not None, list(proxies)) == (works, [via] if via else [])
    assert outcome("command", lambda path: asyncio.run(ask_argosy(path))) == expected
    assert outcome("operator", lambda path: uvloop.run(ask_argosy(path))) == expected


def test_both_run_a_plugin_again_after_a_401(rig, tmp_path):
    for name in ("kubectl", "argosy"):
        text = kubeconfig(user=plugin("outdated", "<token>"))
        (tmp_path / name).write_text(rig.filled(text, runs=tmp_path / f"{name}.runs"))

    options = (f"--kubeconfig={tmp_path}/kubectl", f"--cache-dir={tmp_path}/cache")
    run_program(program("kubectl"), "get", "namespaces", *options)

    assert asyncio.run(ask_argosy(tmp_path / "argosy"))
    assert [runs.read_text() for runs in tmp_path.glob("*.runs")] == ["..", ".."]


def test_the_operator_listens_on_both_families(sandbox):
    port = urlsplit(sandbox.operator.url).port
    for host in ("127.0.0.1", "[::1]"):
        assert urllib.request.urlopen(f"http://{host}:{port}/readyz").read() == b"ok"
    listening = {
        each.family
        for each in psutil.Process(sandbox.operator.pid).net_connections()
        if each.status == "LISTEN" and each.laddr.port != port
    }
    assert listening == {socket.AF_INET, socket.AF_INET6}, "the webhook"


def test_a_cluster_joins_by_an_unusual_way_and_its_status_plans_no_discovery(sandbox, cluster, rig):
    def discovery_reconciles():
        return re.findall(r'argosy_reconciles_total\{kind="ClusterDiscovery".*', sandbox.operator.metrics())

    way = (
        BY_SOCKS
        | {"server": "localhost:<port>"}
        | authority("# Autorité\n".encode() + INTERMEDIATE["tls.crt"])
    )
    cluster.apply(
        kubeconfig_secret("found", "argocd", rig.filled(kubeconfig(way)), {"found": "yes"}),
        ClusterDiscovery.api_kind().new("all", "argocd", spec={"secrets": labelled(found="yes")}),
    )
    assert cluster.wait_ready("TargetCluster", "found", "argocd")["status"]["kubernetesVersion"]
    assert json.loads(cluster.secret("cluster-found", "argocd")["config"])["proxyUrl"].startswith("socks5://")
    cluster.wait_ready("ClusterDiscovery", "all", "argocd")

    before = discovery_reconciles()
    for _ in range(3):
        cluster.patch(
            "TargetCluster", "found", "argocd", patch={"status": {"reachable": False}}, subresource="status"
        )
        cluster.wait_for("TargetCluster", "found", "argocd", until=lambda obj: obj["status"]["reachable"])
    assert discovery_reconciles() == before != []


def test_a_web_page_proves_no_cluster_and_kubernetes_own_refusal_does(cluster, rig):
    def given(name, server):
        spec = {"server": server, "insecure": True, "auth": {"gcp": {}}}
        return TargetCluster.api_kind().new(name, "argocd", spec=spec)

    firewall = rig.gateway(LEAF)
    firewall.answers = itertools.repeat(response(403, "Content-Type: text/html", body="<h1>Blocked</h1>"))
    cluster.apply(
        given("blocked", f"https://{firewall.address}"), given("refusing", f"{cluster.server}/private")
    )

    blocked = cluster.wait_condition("TargetCluster", "blocked", "argocd", reason="Unreachable")
    assert "answers 403, and not as a Kubernetes API server" in blocked["message"]
    assert cluster.wait_ready("TargetCluster", "refusing", "argocd")["status"]["reachable"]


AUTOPILOT = """
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: autopilot}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts]}]
  validations:
    - expression: "!object.metadata.name.startsWith('argosy-gke')"
      reason: Forbidden
      message: '[denied by managed-namespaces-limitation]: the namespace "kube-system" is managed'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: autopilot}
spec: {policyName: autopilot, validationActions: [Deny]}
"""


def test_a_refusal_in_gke_autopilots_words_names_the_field_to_change(cluster, rig, tmp_path):
    cluster.apply(AUTOPILOT)
    trial = ("create", "serviceaccount", "argosy-gke", "--dry-run=server")
    eventually(lambda: cluster.kubectl(*trial, check=False).returncode)
    (path := tmp_path / "gke").write_text(rig.filled(kubeconfig()))

    refused = cluster.argosy(
        "cluster", "join", "gke", "--from-kubeconfig", path, "--from-context=x", check=False
    )
    cluster.apply(bootstrapped("gke", "argocd", path.read_text()))

    assert (refused.returncode, "--service-account-namespace" in refused.stderr) == (1, True)
    failed = cluster.wait_condition("TargetCluster", "gke", "argocd", reason="BootstrapFailed")
    assert "bootstrap.serviceAccountNamespace" in failed["message"]


def test_the_hubs_name_is_refused_and_one_that_is_stored_leaves_the_hubs_applications(sandbox, cluster):
    def app(name, /, **destination):
        return APPLICATION.new(name, "argocd", spec={"project": "default", "destination": destination})

    server = f"{cluster.server}/other"
    target = TargetCluster.api_kind().new(
        IN_CLUSTER_NAME, "argocd", spec={"server": server, "auth": {"gcp": {}}}
    )
    with pytest.raises(ApiError, match="Argo CD's name for its own cluster"):
        cluster.apply(target)

    sandbox.operator.stop()
    cluster.delete("ValidatingWebhookConfiguration", OPERATOR_NAME)
    secret = Child(cluster_secret("cluster-in-cluster", "argocd", name=IN_CLUSTER_NAME, server=server))
    stored = with_metadata(target, finalizers=[FINALIZER]), stamped_child(secret, ref_of(target))
    eventually(lambda: cluster.apply(*stored))
    cluster.apply(app("root", name=IN_CLUSTER_NAME), app("other", server=server))
    sandbox.start_operator()
    cluster.argosy("cluster", "leave", IN_CLUSTER_NAME)

    assert [ref_of(left).name for left in cluster.list("Application", "argocd")] == ["root"]
    assert cluster.get("Secret", "cluster-in-cluster", "argocd") is None
