"""The probe against servers on loopback, from the resource to its conditions."""

import asyncio
import socket
import ssl
import subprocess
from socket import getaddrinfo as resolve

import asyncssh
import pytest

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.repository_urls import address_of
from argosy.argocd.settings_keys import KNOWN_HOSTS_CM, TLS_CERTS_CM
from argosy.core.effects import Outcome, outcome_of
from argosy.core.snapshot import Snapshot
from argosy.core.status import status_of
from argosy.core.world import Mode
from argosy.platform.model import Platform
from argosy.settings.kinds import REPOSITORY
from argosy.settings.repositories.probe import Probe
from tests.support.certificates import chain_below_an_intermediate
from tests.support.listeners import ConnectProxy, SilentServer, SocksProxy
from tests.support.registry import PASSWORD, packaged_chart, running_registry
from tests.support.repository_server import repository_server
from tests.support.settings import CERTIFICATE, Install, basic, config, ref, repository, secret
from tests.support.ssh_server import ssh_server_in_thread

PROXIED = "git.localhost"
"""A name for loopback that, unlike localhost, is not always spared the proxy."""


class Asking(Snapshot):
    """Notes the effect that a plan asks for."""

    effect = None

    def outcome(self, effect, *, wait=True):
        self.effect = effect
        return Outcome()


async def probed(obj, install):
    world = Asking(install.put(obj).objects.values(), mode=Mode.LIVE)
    REPOSITORY.plan(obj, world)
    return install.plan(obj, outcomes={world.effect: await outcome_of(world.effect)} if world.effect else {})


def reason(obj, *others, install=None):
    return reachable(asyncio.run(probed(obj, install or Install(*others)))).reason


def reachable(plan):
    return next(condition for condition in plan.conditions if condition.type == "Reachable")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("git")
    subprocess.run(["git", "init", "--quiet", "--bare", folder / "shop.git"], check=True)
    (folder / "charts").mkdir()
    (folder / "charts" / "index.yaml").write_text("apiVersion: v1\nentries: {}\n")
    return folder


@pytest.fixture
def server(root):
    with repository_server(root, "right") as running:
        yield running


@pytest.mark.parametrize(
    ("url", "spec", "password", "expected"),
    [
        ("http://{}/shop.git", {}, "right", "Reachable"),
        ("http://{}/shop.git", {"auth": {"bearer": {"tokenSecretRef": ref()}}}, "right", "Reachable"),
        ("http://git@{}/shop.git", {}, "right", "Reachable"),
        ("http://{}/shop.git", {}, "wrong", "WrongCredentials"),
        ("http://{}/shop.git", {"auth": None}, "right", "WrongCredentials"),
        ("http://{}/other.git", {}, "right", "NotFound"),
        ("http://{}/page", {}, "right", "NotFound"),
        ("http://{}/charts/", {"type": "helm"}, "right", "Reachable"),
        ("http://{}/other", {"type": "helm"}, "right", "NotFound"),
        ("oci://{}/shop", {"type": "oci", "plainHTTP": True}, "right", "Reachable"),
        ("oci://{}/shop", {"type": "oci", "plainHTTP": True}, "wrong", "WrongCredentials"),
        ("oci://{}/other", {"type": "oci", "plainHTTP": True}, "right", "NotFound"),
        ("{}/charts", {"type": "helm", "enableOCI": True, "plainHTTP": True}, "right", "Reachable"),
    ],
)
def test_status_tells_the_cases_apart(server, url, spec, password, expected):
    obj = repository(url.format(server.url.removeprefix("http://")), **{"auth": basic(), **spec})
    plan = asyncio.run(probed(obj, Install(secret(password=password))))

    assert (reachable(plan).reason, reachable(plan).status) == (expected, expected == "Reachable")
    assert [f.reason for f in plan.findings if f.severity.value == "failure"] == [expected] * (
        expected != "Reachable"
    )
    assert len(plan.objects) == (2 if spec.get("type") == "oci" else 1)


def test_it_uses_the_credentials_that_argocd_would_lend(server):
    def template(name, prefix, password):
        return secret(
            name, labels={TYPE_LABEL: "repo-creds"}, url=prefix, username="deploy", password=password
        )

    templates = template("a", f"{server.url}/", "wrong"), template("b", f"{server.url}/shop", "right")

    assert reason(repository(f"{server.url}/shop.git"), *templates) == "Reachable"


def test_a_redirect_is_not_followed(server):
    assert reason(repository(f"{server.url}/moved")) == "NotProbed"
    assert len(server.requests) == 1


def platform(*hosts):
    spec = {"instances": {"clusterScopedNamespaces": []}, "outbound": {"allowedHosts": list(hosts)}}
    return Platform.api_kind().new("default", spec=spec)


def test_only_hosts_that_the_platform_allows_are_contacted(server, root):
    host, password = server.url.removeprefix("http://"), secret(password="right")
    obj = repository(f"{server.url}/shop.git", auth=basic())
    with repository_server(root, "right") as other:
        server.token_url = other.url
        assert reason(obj, password, platform()) == "NotProbed"
        assert reason(repository(server.url, probe=False)) == "NotProbed"
        assert reason(repository(server.url, proxy=other.url), platform(host)) == "NotProbed"
        assert server.requests == []
        assert reason(obj, password, platform(host)) == "Reachable"
        registry = repository(f"oci://{host}/shop", type="oci", plainHTTP=True, auth=basic())
        assert reason(registry, password, platform(host)) == "NotProbed"
        assert other.requests == []


def test_a_dead_proxy_is_a_warning_that_does_not_show_its_password(server):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        proxy = secret(password=f"http://me:s3cret@127.0.0.1:{unheard.getsockname()[1]}")
        plan = asyncio.run(probed(repository(server.url, proxySecretRef=ref()), Install(proxy)))

    assert [(finding.severity.value, finding.reason) for finding in plan.findings] == [
        ("warning", "Unreachable")
    ]
    assert "s3cret" not in repr((plan.findings, plan.conditions))
    assert server.requests == []


def test_it_trusts_the_certificates_that_argocd_trusts(https):
    install, url = Install(secret(password="right")), f"{https.url}/shop.git"
    assert reason(repository(url, auth=basic()), install=install) == "UntrustedCertificate"
    assert reason(repository(url, auth=basic(), insecure=True), install=install) == "Reachable"
    install.edit(TLS_CERTS_CM, data={"localhost": CERTIFICATE.pem})
    assert reason(repository(url, auth=basic()), install=install) == "Reachable"


def test_it_trusts_an_intermediate_authority_in_a_bundle_with_comments(root, tmp_path):
    authority, served = chain_below_an_intermediate()
    (tmp_path / "pem").write_text(served)
    bundle = f"# Autorité intermédiaire\n{authority}"
    trust = config(tlsCertificates={"localhost": bundle})
    install = Install(secret(password="right"), trust)
    assert not install.plan(trust).blocked
    install.edit(TLS_CERTS_CM, data={"localhost": bundle})

    with repository_server(root, "right", tmp_path / "pem") as server:
        assert reason(repository(f"{server.url}/shop.git", auth=basic()), install=install) == "Reachable"


@pytest.fixture
def https(root, tmp_path):
    (tmp_path / "pem").write_text(CERTIFICATE.pem + CERTIFICATE.key_pem)
    with repository_server(root, "right", tmp_path / "pem") as running:
        yield running


@pytest.mark.parametrize("own", [True, False])
@pytest.mark.parametrize(("scheme", "proxy_type"), [("http", ConnectProxy), ("socks5", SocksProxy)])
def test_it_takes_the_repositorys_proxy_or_else_the_operators(https, monkeypatch, scheme, proxy_type, own):
    with proxy_type(https.url, "me:s3cret") as proxy:
        url = f"{scheme}://me:s3cret@{proxy.address}"
        monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:1" if own else url)
        monkeypatch.setenv("NO_PROXY", "")
        spec = {"proxySecretRef": ref("proxy")} if own else {}
        obj = repository(f"https://{PROXIED}:1/shop.git", auth=basic(), insecure=True, **spec)

        assert reason(obj, secret(password="right", proxy=url)) == "Reachable"
        assert proxy.asked == [f"{PROXIED}:1"]


@pytest.mark.parametrize("own", [True, False])
def test_it_takes_no_proxy_to_a_host_that_is_spared(https, monkeypatch, own):
    with ConnectProxy(https.url) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy.address}")
        monkeypatch.setenv("NO_PROXY", "" if own else ".localhost")
        spec = {"proxy": f"http://{proxy.address}", "noProxy": [".localhost"]} if own else {}
        monkeypatch.setattr(
            socket, "getaddrinfo", lambda _, *rest, **options: resolve("127.0.0.1", *rest, **options)
        )
        obj = repository(
            f"https://{PROXIED}:{https.server_port}/shop.git", auth=basic(), insecure=True, **spec
        )

        assert reason(obj, secret(password="right")) == "Reachable"
        assert proxy.callers == []


def test_a_registry_of_charts_that_asks_everyone_for_a_token_may_be_public(server):
    obj = repository(server.url.replace("http", "oci"), type="helm", plainHTTP=True)

    assert reason(obj) == "Reachable"
    assert server.requests == ["/v2/"]


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with running_registry(tmp_path_factory.mktemp("registry")) as running:
        running.push(packaged_chart(running.folder), "team/charts")
        yield running


@pytest.mark.parametrize(
    ("kind", "path", "password", "expected"),
    [
        ("helm", "team/charts", PASSWORD, "Reachable"),
        ("helm", "team/charts", "wrong", "WrongCredentials"),
        ("helm", "team/charts", None, "WrongCredentials"),
        ("oci", "team/charts/greeting", PASSWORD, "Reachable"),
        ("oci", "team/charts", PASSWORD, "Reachable"),
        ("oci", "team/chart", PASSWORD, "NotFound"),
        ("oci", "team/charts", "wrong", "WrongCredentials"),
    ],
)
def test_a_real_registry(registry, kind, path, password, expected):
    install = Install(secret(password=password or ""))
    install.edit(TLS_CERTS_CM, data={"localhost": registry.certificate})
    obj = repository(f"oci://localhost:{registry.port}/{path}", type=kind, auth=password and basic())

    assert reason(obj, install=install) == expected


@pytest.fixture(scope="module")
def ssh(root):
    with ssh_server_in_thread(root) as running:
        yield running


def ssh_reason(url, key, known_hosts, **spec):
    install = Install(secret(password=key))
    install.edit(KNOWN_HOSTS_CM, data={"ssh_known_hosts": known_hosts})
    return reason(repository(url, auth={"ssh": {"privateKeySecretRef": ref()}}, **spec), install=install)


def test_ssh_tells_the_cases_apart(ssh, root):
    url, key = f"{ssh.url}{root}/shop.git", ssh.private_key
    wrong = asyncssh.generate_private_key("ssh-ed25519").export_private_key()

    assert ssh_reason(url, key, ssh.known_host) == "Reachable"
    assert ssh_reason(f"{ssh.url}{root}/other.git", key, ssh.known_host) == "NotFound"
    assert ssh_reason(url, wrong, ssh.known_host) == "WrongCredentials"
    assert ssh_reason(url, key, "") == "UnknownHostKey"


@pytest.mark.parametrize(
    ("url", "folder"),
    [
        ("git@127.0.0.1:shop.git", "shop.git"),
        ("git@127.0.0.1:~/shop", "shop.git"),
        ("git@127.0.0.1:{root}/shop.git", "shop.git"),
        ("git@127.0.0.1:a%20b", "a%20b"),
        ("git@127.0.0.1:it's;$(here)!", "it's;$(here)!"),
        ("ssh://git@127.0.0.1{root}/a%20b", "a b"),
    ],
)
def test_over_ssh_it_sends_what_git_sends(ssh, root, tmp_path, url, folder):
    url = url.format(root=root)
    subprocess.run(["git", "init", "--quiet", "--bare", root / folder], check=True)
    (tmp_path / "hosts").write_text(ssh.known_host)
    (tmp_path / "key").touch(0o600)
    (tmp_path / "key").write_text(ssh.private_key)
    client = f"ssh -F none -p {ssh.port} -i key -o IdentityAgent=none -o UserKnownHostsFile=hosts"
    subprocess.run(["git", "-c", f"core.sshCommand={client}", "ls-remote", url], cwd=tmp_path, check=True)
    address = address_of(url)._replace(port=ssh.port)

    verdict = asyncio.run(Probe(address, (("sshPrivateKey", ssh.private_key),), ssh.known_host, None).run())

    assert verdict.reason == "Reachable"
    assert ssh.commands[-1] == ssh.commands[-2]


def test_an_rsa_key_is_offered_only_if_it_is_sound(ssh, root):
    key = asyncssh.generate_private_key("ssh-rsa", key_size=2048).export_private_key("pkcs1-der")
    # The last bytes are one of the numbers that are derived from the primes.
    unsound = key[:-1] + bytes([key[-1] ^ 2])

    def message(der):
        pem = ssl.DER_cert_to_PEM_cert(der).replace("CERTIFICATE", "RSA PRIVATE KEY")
        address = address_of(f"{ssh.url}{root}/shop.git")
        return asyncio.run(Probe(address, (("sshPrivateKey", pem),), ssh.known_host, None).run()).message

    assert message(key) == "the server refuses the SSH key"
    assert message(unsound).startswith("there is no SSH key that can be read")


def test_ssh_goes_through_a_socks_proxy_and_checks_the_key_of_the_host_behind_it(ssh, root):
    url, key = f"ssh://git@{PROXIED}:1{root}/shop.git", ssh.private_key
    known = f"[{PROXIED}]:1 {ssh.known_host.partition(' ')[2]}"
    with SocksProxy(ssh.url) as proxy:
        assert ssh_reason(url, key, known, proxy=f"socks5://{proxy.address}") == "Reachable"
        assert ssh_reason(url, key, ssh.known_host, proxy=f"socks5://{proxy.address}") == "UnknownHostKey"
        assert ssh_reason(url, key, known, proxy=f"http://{proxy.address}") == "NotProbed"
        assert proxy.asked == [f"{PROXIED}:1"] * 2


def test_an_escape_in_a_git_url_sends_no_line_of_its_own():
    with SilentServer() as server:
        assert reason(repository(f"git://{server.address}/a%0Ab")) == "NotFound"
        assert server.callers == []


def test_the_last_verdict_stands_while_a_restarted_operator_probes_again(server):
    obj, install = repository(f"{server.url}/shop.git"), Install()
    first = asyncio.run(probed(obj, install))
    stored = install.get("Repository", "shop")
    stored["status"] = status_of(stored, first, [], install.world().now)

    assert install.plan(obj) == first
    stored["metadata"]["generation"] += 1
    assert install.plan(obj).progress.reason == "Probing"


def test_the_operator_reads_no_file_that_a_url_names(root):
    assert reason(repository(f"file://{root}/shop.git")) == "NotProbed"
