"""`render --manifests` beside a real repo server, and `diff --manifests` against a live hub."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from argosy.argocd.application_status import REFRESH
from argosy.argocd.cluster_secret import IN_CLUSTER_SERVER, cluster_secret
from argosy.core.objects import annotations_of, dig
from argosy.manifests import apis
from argosy.preview.destinations import capabilities_of
from tests.support.fleet import component, fleet_project, labelled, registered
from tests.support.instances import instance
from tests.support.registry import PASSWORD, USER, helm, running_registry
from tests.support.repository_server import repository_server
from tests.support.review import chart, config_map, empty_cache, stream, template
from tests.support.settings import basic, config, repository, secret
from tests.support.teams import xargoapp, xnamespace
from tests.support.tenancy import rules
from tests.support.varied_sources import NAMES, files, published_chart, sources

BY_HAND = {"automated": {"enabled": False}}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def servers(sandbox, home):
    """A chart repository and a registry, both private, which the user's Helm is signed in to."""
    published = sandbox.repository("published")
    (charts := sandbox.folder.git / "charts").mkdir()
    for version in ("1.0.0", "1.2.0", "2.0.0"):
        published.commit(published_chart(version))
        helm(home, "package", published.path / "greeting", "--destination", charts)
    helm(home, "repo", "index", charts)
    with running_registry(home) as registry, repository_server(sandbox.folder.git, PASSWORD) as web:
        registry.push(charts / "greeting-1.2.0.tgz", "charts")
        user = (f"--username={USER}", f"--password={PASSWORD}")
        helm(home, "repo", "add", "ours", f"{web.url}/charts", *user)
        helm(home, "registry", "login", f"localhost:{registry.port}", f"--ca-file={home}/tls.crt", *user)
        yield f"{web.url}/charts", f"oci://localhost:{registry.port}/charts", registry


@pytest.fixture(scope="module")
def public(sandbox, servers):
    """The same charts for anyone: Argo CD sends no credentials to a dependency's repository without TLS."""
    handler = partial(SimpleHTTPRequestHandler, directory=sandbox.folder.git)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/charts"
        server.shutdown()


@pytest.fixture(scope="module")
def argosy(cluster, home):
    """As a user with no Helm on the PATH."""
    env = {"SSL_CERT_FILE": f"{home}/tls.crt", "HELM_CONFIG_HOME": f"{home}/.config/helm"}
    env["XDG_CACHE_HOME"] = empty_cache(home / "cache")
    return lambda *arguments: cluster.argosy(*arguments, env=env, check=False)


@pytest.fixture(scope="module")
def platform(cluster, servers):
    index, oci, registry = servers
    cluster.create_namespace("argocd")
    settings = [
        rules(sourceRepos=["*"]),
        instance("argocd", scope="Cluster", dex={"enabled": False}, tracking={"installationID": "hub"}),
        config(
            tlsCertificates={"localhost": registry.certificate}, kustomize={"buildOptions": "--enable-helm"}
        ),
        xnamespace("shop", apps=["*"]),
    ]
    hub = cluster_secret("hub", "argocd", name="hub", server=IN_CLUSTER_SERVER, labels={"ring": "canary"})
    access = [
        repository(index, "index", type="helm", auth=basic()),
        repository(oci, "oci", type="helm", auth=basic()),
    ]
    cluster.apply(secret(password=PASSWORD), hub, fleet_project(), *access, *settings)
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    cluster.wait_ready("ArgoCDConfig", "main", "argocd")
    return settings


@pytest.fixture(scope="module")
def both(sandbox, cluster, platform, servers, public, argosy, home):
    """By app, what Argosy renders and what Argo CD does."""
    index, oci, _ = servers
    git = sandbox.repository("sources", files(public))
    git.git("tag", "--annotate", "--message=Release", "v1.1.0")
    first = git.git("rev-parse", "HEAD")
    git.commit({"plain/a.yaml": stream(config_map("a", text="newer"))})
    apps = [xargoapp(name, destination={"namespace": "shop"}, syncPolicy=BY_HAND) for name in NAMES]
    for app, given in zip(apps, sources(git.url, first, index, oci).values(), strict=True):
        del app["spec"]["source"]
        app["spec"] |= given
    cluster.apply(*apps)

    (home / "apps.yaml").write_text(stream(*platform, *apps))
    run = argosy("render", "--manifests", "-o", "json", home / "apps.yaml")
    assert run.returncode == 0, run.stderr
    printed = json.loads(run.stdout)
    assert printed["notRendered"] == []
    items = iter(printed["items"])
    ours = {app["name"]: [next(items) for _ in range(app["count"])] for app in printed["applications"]}

    argocd = cluster.argocd()

    def theirs(name):
        app = cluster.wait_for(
            "Application", name, "argocd", until=lambda app: dig(app, "status", "sync", "status")
        )
        if app["status"]["sync"]["status"] == "Unknown":  # It may have come before its project.
            cluster.refresh(name, "argocd")
            app = cluster.wait_for(
                "Application", name, "argocd", until=lambda app: REFRESH not in annotations_of(app)
            )
        # Only with a revision does it print hooks, but then before it gives objects their namespace.
        options = ["--revision=HEAD"] if "hooks" in name else []
        printed = argocd("app", "manifests", name, *options, check=False)
        return list(filter(None, yaml.safe_load_all(printed.stdout))) or [
            {"kind": str(app["status"]), "metadata": {"name": printed.stderr}}
        ]

    with ThreadPoolExecutor(2) as pool:
        return ours, dict(zip(NAMES, pool.map(theirs, NAMES), strict=True))


@pytest.mark.parametrize("name", NAMES)
def test_a_source_is_rendered_as_the_repo_server_does_it(both, name):
    ours, theirs = (
        sorted(side[name], key=lambda obj: (obj["kind"], obj["metadata"]["name"])) for side in both
    )
    assert ours and ours == theirs


def test_the_apis_that_are_assumed_are_those_of_a_real_cluster(cluster):
    real = cluster.run(capabilities_of(cluster.client))
    assert [api for api in real.apis if "argo" not in api] == list(apis.BUILT_IN)
    assert {kind for kind in real.cluster_scoped if "argo" not in kind[0]} == apis.CLUSTER_SCOPED
    assert real.version.startswith("v" + apis.DEFAULT_VERSION.removesuffix("0"))


def test_the_live_hub_supplies_the_clusters_their_versions_and_the_commit(sandbox, cluster, platform, argosy):
    seen = template(kube=".Capabilities.KubeVersion.Version", text=".Values.text")
    git = sandbox.repository("live", chart("mesh", seen, values={"text": "old"}))
    git.git("remote", "add", "origin", git.url)
    far = registered("far", **{"argocd.argoproj.io/kubernetes-version": "1.30"})
    waves = [{"name": "canary", "clusters": labelled(ring="canary")}, {"name": "rest"}]
    source = {"repoURL": git.url, "path": "mesh", "releaseName": "mesh"}
    mesh = component(
        source=source, rollout={"waves": waves}, destination={"namespace": "mesh"}, project="fleet"
    )
    git.commit({"argosy/mesh.yaml": stream(mesh)})
    cluster.apply(mesh)
    cluster.wait_ready("FleetComponent", "mesh", "argocd")

    def diff(*options):
        return argosy("diff", *options, git.path / "argosy")

    assert (run := diff("--manifests")).returncode == 0, run.stdout + run.stderr

    cluster.apply(far)
    (git.path / "mesh/templates/0.yaml").write_text(seen.replace("kube:", "version:"))
    mesh["spec"]["source"]["values"] = {"text": "new"}
    (git.path / "argosy/mesh.yaml").write_text(stream(mesh))
    run = diff("--manifests", "-o", "json")
    assert run.returncode == 1, run.stderr
    rendered = {
        (wave["name"], *wave["clusters"]): change["after"]["data"]
        for group in json.loads(run.stdout)["groups"]
        for wave in group["waves"]
        for change in group["changes"]
        if change["kind"] == "ConfigMap"
    }
    assert rendered == {
        ("canary", "hub"): {"version": '"v1.34.3"', "text": '"new"'},
        ("rest", "far"): {"version": '"v1.30"', "text": '"new"'},
    }

    plain = diff().stdout
    assert "wave canary: hub" in plain and "+         text: new" in plain
    assert "elementsYaml" not in plain and "templatePatch" not in plain and "ConfigMap" not in plain
