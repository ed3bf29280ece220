"""The probe against servers on loopback, from the resource to its conditions."""

import asyncio
import socket
import subprocess

import asyncssh
import pytest

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.settings_keys import KNOWN_HOSTS_CM, TLS_CERTS_CM
from argosy.core.effects import Outcome, outcome_of
from argosy.core.snapshot import Snapshot
from argosy.core.status import status_of
from argosy.core.world import Mode
from argosy.platform.model import Platform
from argosy.settings.kinds import REPOSITORY
from tests.support.repository_server import repository_server
from tests.support.settings import CERTIFICATE, Install, basic, ref, repository, secret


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
    assert len(plan.objects) == 1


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


def test_it_trusts_the_certificates_that_argocd_trusts(root, tmp_path):
    (tmp_path / "pem").write_text(CERTIFICATE.pem + CERTIFICATE.key_pem)
    install = Install(secret(password="right"))
    with repository_server(root, "right", tmp_path / "pem") as server:
        url = f"{server.url}/shop.git"
        assert reason(repository(url, auth=basic()), install=install) == "UntrustedCertificate"
        assert reason(repository(url, auth=basic(), insecure=True), install=install) == "Reachable"
        install.edit(TLS_CERTS_CM, data={"localhost": CERTIFICATE.pem})
        assert reason(repository(url, auth=basic()), install=install) == "Reachable"


def test_ssh_tells_the_cases_apart(root):
    host_key, right, wrong = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(3))

    def upload_pack(process):
        folder = root / process.command.split()[1].strip("'/")
        answer = subprocess.run(["git", "upload-pack", "--advertise-refs", folder], capture_output=True)
        process.stdout.write(answer.stdout)
        process.exit(answer.returncode)

    async def reasons():
        authorized = asyncssh.import_authorized_keys(right.export_public_key().decode())
        options = {"authorized_client_keys": authorized, "process_factory": upload_pack, "encoding": None}
        async with asyncssh.listen("127.0.0.1", 0, server_host_keys=[host_key], **options) as server:
            port = server.sockets[0].getsockname()[1]
            known = f"[127.0.0.1]:{port} {host_key.export_public_key().decode()}"
            for name, key, hosts in (
                ("shop", right, known),
                ("other", right, known),
                ("shop", wrong, known),
                ("shop", right, ""),
            ):
                install = Install(secret(password=key.export_private_key()))
                install.edit(KNOWN_HOSTS_CM, data={"ssh_known_hosts": hosts})
                obj = repository(
                    f"ssh://git@127.0.0.1:{port}/{name}.git", auth={"ssh": {"privateKeySecretRef": ref()}}
                )
                yield reachable(await probed(obj, install)).reason

    async def gather():
        return [each async for each in reasons()]

    assert asyncio.run(gather()) == ["Reachable", "NotFound", "WrongCredentials", "UnknownHostKey"]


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
