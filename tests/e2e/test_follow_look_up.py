"""What `follow` finds on real servers, from the component and Argo CD's Secrets to the result."""

import asyncio
import json
import random
import ssl
import threading
import urllib.request
from base64 import b64encode

import pytest

from argosy.argocd.remotes import git, unpacking
from argosy.argocd.remotes.remote import Remote
from argosy.argocd.repository_secret import repository_secret
from argosy.argocd.repository_urls import address_of
from argosy.argocd.settings_keys import KNOWN_HOSTS_CM, TLS_CERTS_CM
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.effects import Outcome, outcome_of
from argosy.fleet.components.follow.look_up import LookUp, Target
from argosy.fleet.components.follow.references import Reference
from argosy.fleet.components.follow.resolver import Resolver
from argosy.sandbox.git import Repository
from tests.fleet.components.simulation import Hub
from tests.support.fleet import NAMESPACE, registered
from tests.support.registry import PASSWORD, USER, helm, packaged_chart, running_registry
from tests.support.repository_server import repository_server
from tests.support.ssh_server import ssh_server_in_thread
from tests.support.web import WebServer


class LookingHub(Hub):
    """Its effects are real, and are kept from one look to the next, as in the operator."""

    def __init__(self, *objects):
        super().__init__(registered("a"), *objects)
        self._effects = {}

    def look(self):
        outcomes = {}

        def outcome(effect):
            if effect not in outcomes:
                outcomes[effect] = asyncio.run(outcome_of(self._effects.setdefault(effect, effect)))
            return outcomes[effect]

        self.outcome = lambda effect: outcome(effect) if isinstance(effect, LookUp) else Outcome()
        self.run()
        return [source.get("resolved") for source in self.following.get("sources", ())]

    def follow(self, url, revision="main", paths=(), **source):
        self.apply(source={"repoURL": url, "targetRevision": revision, **source}, follow={"paths": [*paths]})
        return self.look()

    @property
    def following(self):
        return self.status.get("follow", {})

    @property
    def complaint(self):
        return self.ready()[1]


def credentials(url, kind="repository", name="repo", **fields):
    return repository_secret(
        name, NAMESPACE, kind, {"url": url, "username": "deploy", "password": "right"} | fields
    )


def repository_in(folder):
    repository = Repository(folder, "")
    folder.mkdir()
    repository.git("init", "--initial-branch=main")
    repository.git("config", "user.name", "Test")
    repository.git("config", "user.email", "test@localhost")
    repository.commit({"mesh/a.yaml": "1", "shared/deep/b.yaml": "1", "README": "1"})
    return repository


@pytest.fixture
def repository(tmp_path):
    return repository_in(tmp_path / "addons")


@pytest.fixture
def server(tmp_path):
    with repository_server(tmp_path, "right") as running:
        yield running


@pytest.fixture
def ssh(tmp_path):
    with ssh_server_in_thread(tmp_path) as running:
        yield running


@pytest.fixture(params=["http", "ssh"])
def served(request, repository):
    """A hub with the credentials, and the repository's URL."""
    if request.param == "http":
        url = request.getfixturevalue("server").url
        return LookingHub(credentials(url, "repo-creds")), f"{url}/addons"
    ssh = request.getfixturevalue("ssh")
    url, known = f"{ssh.url}{repository.path}", {"ssh_known_hosts": ssh.known_host}
    secret = repository_secret(
        "repo", NAMESPACE, "repository", {"url": url, "sshPrivateKey": ssh.private_key}
    )
    return LookingHub(secret, CONFIG_MAP.new(KNOWN_HOSTS_CM, NAMESPACE, data=known)), url


def test_each_way_of_naming_a_commit_gives_what_git_gives(served, repository):
    hub, url = served
    for tag in ("v1.9.0", "v1.10.0", "v1.11.0-rc.1", "v2.0.0", "mesh/1.12.0"):
        repository.commit({"README": tag})
        repository.git("tag", "--annotate", "--message", tag, tag)
    repository.git("update-ref", "refs/pull/1/head", "v1.9.0^{}")
    repository.git("branch", "release/1.x", "v2.0.0")
    meant = {"HEAD": "main", "release/1.x": "v2.0.0", "v1.9.0": "v1.9.0", "refs/pull/1/head": "v1.9.0"}
    meant |= {"1.x": "v1.10.0", "~1.11.0-0": "v1.11.0-rc.1"}
    sources = {f"s{i}": {"repoURL": url, "targetRevision": asked} for i, asked in enumerate(meant)}
    sources["t"] = {"repoURL": url, "targetRevision": "1.*", "tagPrefix": "mesh/"}
    hub.apply(sources=sources, follow={"paths": ["mesh"]})

    assert hub.look() == [repository.git("rev-parse", f"{n}^{{}}") for n in (*meant.values(), "mesh/1.12.0")]
    assert hub.following["sources"][4]["tag"] == "v1.10.0" and "pathsProblem" not in hub.following


@pytest.mark.parametrize("filtered", ["true", "false"])
def test_only_a_commit_that_touches_paths_counts(served, repository, filtered):
    hub, url = served
    repository.git("config", "uploadpack.allowFilter", filtered)
    first = hub.follow(url, paths=["mesh/", "shared/deep/b.yaml"], path="mesh")

    repository.commit({"README": "2", "mesh-other/a.yaml": "1", "shared/c.yaml": "1"})
    assert hub.look() == first

    touching = repository.commit({"shared/deep/b.yaml": None})
    assert hub.look() == [touching] and hub.versions() == {"a": touching}
    assert hub.following["pathsProblem"].startswith("no repository has shared/deep/b.yaml")


def test_a_commit_is_fetched_once_and_a_snapshot_past_the_limit_counts(server, repository, monkeypatch):
    for module in (git, unpacking):
        monkeypatch.setattr(module, "MAX_DOWNLOAD", 1 << 20)
    url, noise = f"{server.url}/addons", random.Random(1).randbytes(3 << 20).hex()
    hub = LookingHub(credentials(url))
    repository.commit({"noise": noise})
    repository.commit({"noise": None})
    hub.follow(url, paths=["mesh"])
    assert "pathsProblem" not in hub.following

    large = repository.commit({"noise": noise})
    assert hub.look() == [large] and "snapshot is larger than 1 MiB" in hub.following["pathsProblem"]
    repository.git("config", "uploadpack.allowFilter", "true")
    small = repository.commit({"README": "2"})
    assert hub.look() == [small] and "pathsProblem" not in hub.following

    server.requests.clear()
    hub.look()
    assert server.requests == ["/addons/info/refs?service=git-upload-pack"]


def test_a_small_pack_that_unpacks_to_too_much_is_given_up(server, repository):
    with (repository.path / "zeros").open("wb") as file:
        file.truncate(300 << 20)
    commit, hub = repository.commit({}), LookingHub(credentials(server.url, "repo-creds"))
    assert hub.follow(f"{server.url}/addons", paths=["mesh"]) == [commit]
    assert hub.following["pathsProblem"].startswith("every commit of")


def test_a_long_list_of_references_is_read_up_to_its_limit(served, repository, monkeypatch):
    hub, url = served
    commit = repository.git("rev-parse", "HEAD")
    lines = (f"{commit} refs/tags/v1.0.{number}\n" for number in range(5000))
    (repository.path / ".git" / "packed-refs").write_text("".join(lines))
    hub.follow(url, "1.x")
    assert hub.following["sources"][0]["tag"] == "v1.0.4999"

    monkeypatch.setattr(git, "MAX_LISTING", 100_000)
    assert hub.look() == [commit] and "list of branches and tags is larger" in hub.following["problem"]


def test_of_two_pushes_the_second_is_never_seen_without_the_first(server, repository, tmp_path, monkeypatch):
    other, hub = repository_in(tmp_path / "config"), LookingHub(credentials(server.url, "repo-creds"))
    hub.apply(sources={name: {"repoURL": f"{server.url}/{name}"} for name in ("addons", "config")}, follow={})
    hub.look()
    refresh, pushed, first_is_read = Resolver.refresh, [], asyncio.Event()

    async def with_pushes_between(resolver):
        if pushed or next(iter(resolver.results)).url.endswith("addons"):
            moved = await refresh(resolver)
            first_is_read.set()
            return moved
        await first_is_read.wait()
        pushed.extend(each.commit({"README": "2"}) for each in (repository, other))
        return await refresh(resolver)

    monkeypatch.setattr(Resolver, "refresh", with_pushes_between)
    assert hub.look() == pushed and hub.status["revision"].startswith("2-")

    repository.commit({"README": "3"})
    other.path.rename(tmp_path / "gone")
    assert hub.look() == pushed and "config: the server has no such repository" in hub.following["problem"]


@pytest.mark.parametrize(
    ("path", "revision", "fields", "complaint"),
    [
        ("addons", "main", {"password": "wrong"}, "refuses the credentials; check"),
        ("addons", "main", {"project": "other"}, "asks for credentials"),
        ("addons", "main", {"githubAppPrivateKey": "k"}, "only Argo CD itself can try this way"),
        ("addons", "mian", {}, "there is no such branch or tag; correct"),
        ("addons", "9.x", {}, "no version is in that range"),
        ("moved", "main", {}, "the server redirects"),
        ("page", "main", {}, "with a web page"),
    ],
)
def test_status_says_why_nothing_is_deployed(server, repository, path, revision, fields, complaint):
    hub = LookingHub(credentials(f"{server.url}/{path}", **fields))
    hub.follow(f"{server.url}/{path}", revision)
    assert complaint in hub.complaint and hub.apps() == {}
    assert "/elsewhere" not in server.requests


def test_the_projects_own_credentials_come_first(server, repository):
    url = f"{server.url}/addons"
    hub = LookingHub(credentials(url, password="wrong"), credentials(url, name="z", project="default"))
    assert hub.follow(url) == [repository.git("rev-parse", "HEAD")]


def test_an_unknown_host_key_is_named(ssh, repository):
    url = f"{ssh.url}{repository.path}"
    hub = LookingHub(credentials(url, sshPrivateKey=ssh.private_key))
    hub.follow(url)
    assert "does not know the SSH key that 127.0.0.1 shows; add" in hub.complaint


def package(folder, *versions):
    if not (folder / "greeting").exists():
        packaged_chart(folder)
    for version in versions:
        helm(folder, "package", folder / "greeting", "--version", version, "--destination", folder)
    return [folder / f"greeting-{version}.tgz" for version in versions]


def test_a_range_in_a_chart_repository(server, tmp_path):
    url, folder = f"{server.url}/charts", tmp_path / "charts"
    package(folder, "1.9.0", "1.10.0", "1.11.0-rc.1", "2.0.0")
    helm(folder, "repo", "index", folder)
    hub = LookingHub(credentials(url, type="helm"))
    assert hub.follow(url, "^1", chart="greeting") == ["1.10.0"]

    entries = {"greeting": [{"dependencies": [{"version": "1.99.0"}], "version": "1.12.0"}]}
    (folder / "index.yaml").write_text(json.dumps({"entries": entries | {"other": [{"version": "1.13.0"}]}}))
    assert hub.look() == ["1.12.0"]

    (folder / "index.yaml").write_text("entries: {greeting: [")
    assert hub.look() == ["1.12.0"] and hub.following["problem"].endswith("its index.yaml cannot be read")


def test_charts_and_artifacts_in_a_registry(tmp_path):
    with running_registry(tmp_path) as registry:
        for archive in package(tmp_path, "1.9.0", "1.10.0+build.1", "2.0.0"):
            registry.push(archive, "charts")
        host = f"localhost:{registry.port}"
        hub = LookingHub(
            credentials(f"{host}/charts", type="helm", enableOCI="true", password=PASSWORD),
            credentials(f"oci://{host}", "repo-creds", "all", password=PASSWORD),
        )
        hub.follow(f"oci://{host}/charts", "1.x", chart="greeting")
        assert "certificate of localhost is not trusted; add" in hub.complaint

        hub.put(CONFIG_MAP.new(TLS_CERTS_CM, NAMESPACE, data={"localhost": registry.certificate}))
        assert hub.look() == ["1.10.0+build.1"]

        headers = {
            "Authorization": f"Basic {b64encode(f'{USER}:{PASSWORD}'.encode()).decode()}",
            "Accept": "application/vnd.oci.image.manifest.v1+json",
        }
        request = urllib.request.Request(
            f"https://{host}/v2/charts/greeting/manifests/2.0.0", headers=headers
        )
        trust = urllib.request.HTTPSHandler(context=ssl.create_default_context(cadata=registry.certificate))
        with urllib.request.build_opener(trust, urllib.request.ProxyHandler({})).open(request) as answer:
            digest = answer.headers["Docker-Content-Digest"]
        for asked in ("2.0.0", ">1"):
            assert hub.follow(f"oci://{host}/charts/greeting", asked) == [digest]


def test_every_page_of_a_registrys_tags_counts():
    """docker-registry 2.8 gives all on one."""

    def answer(asked):
        if asked.path.endswith("last=1.1.0"):
            return 200, '{"tags": ["1.2.0"]}'
        return 200, '{"tags": ["1.0.0", "1.1.0"]}', ("Link", '</elsewhere>; rel="next"')

    with WebServer(answer) as registry:
        hub = LookingHub(credentials(registry.address, insecureOCIForceHttp="true"))
        assert hub.follow(registry.address, "1.x", chart="greeting") == ["1.2.0"]


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        (lambda: json.dumps({"tags": ["x" * 1_000_000, "1.0.0"]}), "list of tags is larger than 4 MiB"),
        (lambda: json.dumps({"tags": ["1"] * 100_001}), "more than 100000 tags"),
        (lambda: '{"more": ' + "[" * 100_000, "list of tags cannot be read"),
    ],
    ids=["endless", "many", "deep"],
)
def test_a_registrys_list_of_tags_is_read_up_to_its_limit(page, complaint):
    with WebServer(lambda _: (200, page(), ("Link", '</more>; rel="next"'))) as registry:
        hub = LookingHub(credentials(registry.address, insecureOCIForceHttp="true"))
        hub.follow(registry.address, "1.x", chart="greeting")

    assert complaint in hub.complaint


def test_a_namespace_whose_downloads_hang_has_only_two_and_delays_no_other():
    released = threading.Event()

    def index(asked):
        if asked.path.startswith("/slow"):
            released.wait()
        return 200, "entries: {greeting: [{version: 1.0.0}]}"

    def look_up(url, tenant):
        target = Target(
            Remote(address_of(url), (), "", None, tenant), (Reference(url, "greeting", "1.x", ""),)
        )
        return outcome_of(LookUp((target,), (), 60, ""))

    async def scene(web):
        slow = asyncio.gather(*(look_up(f"{web.url}/slow-{number}", "a") for number in range(8)))
        try:
            quick = await look_up(f"{web.url}/quick", "b")
            under_way = sum(asked.path.startswith("/slow") for asked in web.asked)
        finally:
            released.set()
        return [quick, *await slow], under_way

    with WebServer(index) as web:
        outcomes, under_way = asyncio.run(scene(web))

    assert under_way <= 2
    assert [outcome.error for outcome in outcomes] == [None] * 9
