"""Apps and components get their sources, with the oldest and the newest Argo CD in turn."""

import json
import ssl
import urllib.request

import pytest

from argosy.argocd.cluster_secret import IN_CLUSTER_SERVER, cluster_secret
from argosy.argocd.source_checks import FIRST_VERSIONS
from argosy.argocd.versions import Version
from argosy.core.objects import dig
from argosy.sandbox.programs import ARGOCD_VERSIONS, NEWEST_ARGOCD
from tests.support.fleet import component, fleet_project
from tests.support.instances import greeting, instance
from tests.support.registry import PASSWORD, helm, packaged_chart, running_registry
from tests.support.repository_server import repository_server
from tests.support.settings import basic, config, credentials, ref, repository, secret
from tests.support.sources import EVERY_FIELD
from tests.support.ssh_server import ssh_server
from tests.support.teams import xargoapp, xnamespace
from tests.support.tenancy import rules

# Go writes these otherwise than its swagger.json says.
OWN_ENCODING = ("helm.valuesObject", "kustomize.replicas.count", "kustomize.patches.target")


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with running_registry(tmp_path_factory.mktemp("registry")) as running:
        archive = packaged_chart(running.folder)
        for path in ("charts", "artifacts", "lent/charts", "slashed"):
            running.push(archive, path)
        yield running


@pytest.fixture(scope="module")
def web(sandbox):
    """Git repositories, and a chart repository at /charts."""
    charts = packaged_chart(sandbox.folder.git / "charts").parent
    helm(charts, "repo", "index", charts)
    with repository_server(sandbox.folder.git, PASSWORD) as server:
        yield server


@pytest.fixture(scope="module")
def ssh(sandbox):
    with ssh_server(sandbox.folder.git, sandbox.run) as server:
        yield server


@pytest.fixture(scope="module", autouse=True)
def platform(cluster, registry, web, ssh):
    """The repo server starts with the certificates and the host key in place."""
    cluster.create_namespace("argocd")
    hosts = ("localhost", "127.0.0.1")
    allowed = [f"oci://{host}:{registry.port}*" for host in hosts]
    cluster.apply(
        rules(sourceRepos=[*allowed, f"{web.url}/*", f"{ssh.url}/*"]),
        config(tlsCertificates=dict.fromkeys(hosts, registry.certificate), sshKnownHosts=ssh.known_host),
        secret(password=PASSWORD, key=ssh.private_key),
        cluster_secret("hub", "argocd", name="hub", server=IN_CLUSTER_SERVER),
        fleet_project(),
        xnamespace("shop", apps=["*"]),
    )


@pytest.fixture(scope="module", params=[ARGOCD_VERSIONS[0], NEWEST_ARGOCD])
def version(request, cluster, platform):
    wanted = instance("argocd", scope="Cluster", version=f"v{request.param}", dex={"enabled": False})
    cluster.apply(wanted)
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    cluster.wait_ready("ArgoCDConfig", "main", "argocd")
    return Version.parse(request.param)


def team_app(name, source):
    return xargoapp(name, source=source, destination={"namespace": "shop"})


def wait_ready(cluster, *resources):
    for obj in resources:
        cluster.wait_ready(obj["kind"], obj["metadata"]["name"], obj["metadata"].get("namespace"))


def text_in(cluster, name):
    return dig(cluster.get("ConfigMap", name, "shop"), "data", "text")


def test_apps_and_components_sync_private_charts(cluster, version, registry, web):
    named, numbered = (f"oci://{host}:{registry.port}" for host in ("localhost", "127.0.0.1"))
    if version < Version(3, 1):
        # It signs in to the whole URL, which its own Helm allows and the sandbox's newer one does not.
        ways = {"registry": (repository, named, "helm", named, "charts/greeting")}
    else:
        ways = {
            "registry": (repository, f"{named}/charts", "helm", f"{named}/charts", "greeting"),
            "slash": (repository, f"{named}/slashed/", "helm", f"{named}/slashed/", "greeting"),
            "address": (repository, f"{numbered}/artifacts", "oci", f"{numbered}/artifacts", "greeting"),
            "prefix": (credentials, f"{named}/lent/", "oci", f"{named}/lent/charts", "greeting"),
        }
    ways["index"] = (repository, f"{web.url}/charts", "helm", f"{web.url}/charts", "greeting")
    access, users = [], []
    for way, (make, url, kind, repo_url, chart) in ways.items():
        source = {"repoURL": repo_url, "chart": chart, "targetRevision": "1.0.0"}
        source["values"] = {"text": f"{way} {version}"}
        access.append(make(url, way, type=kind, auth=basic()))
        users += [
            team_app(f"app-{way}", source),
            component(
                f"fleet-{way}", source=source, project="fleet", clusters={}, destination={"namespace": "shop"}
            ),
        ]

    cluster.apply(access)
    wait_ready(cluster, *access)
    cluster.apply(users)
    wait_ready(cluster, *users)

    for way in ways:
        assert text_in(cluster, f"app-{way}") == text_in(cluster, f"fleet-{way}") == f"{way} {version}"
    assert '"Warning"' not in json.dumps([cluster.list("XArgoApp"), cluster.list("FleetComponent")])


def test_git_with_a_user_name_in_the_url_and_over_ssh(sandbox, cluster, version, web, ssh):
    name = f"v{version.major}"
    sandbox.repository(f"deploy/{name}", greeting("http", f"http-{name}"))
    folder = sandbox.repository(f"{name} app", greeting("ssh", f"ssh-{name}")).path
    ways = {
        "http": (f"{web.url}/deploy/{name}".replace("//", "//deploy@"), basic()),
        "ssh": (f"{ssh.url}{folder}".replace(" ", "%20"), {"ssh": {"privateKeySecretRef": ref("key")}}),
    }
    access = [repository(url, f"{way}-{name}", auth=auth) for way, (url, auth) in ways.items()]
    apps = [team_app(f"{way}-{name}", {"repoURL": url}) for way, (url, _) in ways.items()]

    cluster.apply(access)
    wait_ready(cluster, *access)
    cluster.apply(apps)
    wait_ready(cluster, *apps)

    assert [text_in(cluster, f"{way}-{name}") for way in ways] == list(ways)
    # The probe, Argo CD's look-up of the branch and git's fetch.
    asked = [command for command in ssh.commands if f"/{name}" in command]
    assert len(asked) >= 3 and set(asked) == {f"git-upload-pack '{folder}'"}


def test_a_source_has_every_field_of_argocds_and_knows_which_it_ignores(cluster, version, web):
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    url = f"https://{cluster.service_address('argocd-server', 'argocd', 443)}/swagger.json"
    with urllib.request.urlopen(url, context=context) as response:
        definitions = json.load(response)["definitions"]

    def fields(schema, path=""):
        if "$ref" in schema:
            return fields(definitions[schema["$ref"].rpartition("/")[2]], path)
        if "items" in schema:
            return fields(schema["items"], path)
        if "properties" not in schema or path in OWN_ENCODING:
            return {path}
        inner = (fields(each, f"{path}.{name}".lstrip(".")) for name, each in schema["properties"].items())
        return set().union(*inner)

    theirs = fields(definitions["v1alpha1ApplicationSource"])
    sampled = paths_in(list(EVERY_FIELD.values()))

    assert theirs - sampled == set()
    lacking = {path for path in sampled if not any(overlap(path, field) for field in theirs)}
    assert lacking == {field for field, since in FIRST_VERSIONS.items() if version < since}
    for source in EVERY_FIELD.values():
        elsewhere = source | {"repoURL": f"{web.url}/any"}
        override = {"clusters": {}, "source": elsewhere}
        written = (
            team_app("any", elsewhere),
            component("any", source=elsewhere, clusters={}, overrides=[override]),
        )
        assert [stored["spec"]["source"] for stored in cluster.apply(*written, dry_run=True)] == [
            elsewhere
        ] * 2


def paths_in(value, path=""):
    if isinstance(value, list):
        return set().union(*(paths_in(item, path) for item in value))
    if not isinstance(value, dict):
        return {path}
    return {path}.union(*(paths_in(item, f"{path}.{key}".lstrip(".")) for key, item in value.items())) - {""}


def overlap(one, other):
    return f"{one}.".startswith(f"{other}.") or other.startswith(f"{one}.")
