"""`diff --base` on plain manifests, which need only git."""

import json

import pytest

from argosy.manifests.renderer import Renderer
from tests.support.fleet import component
from tests.support.review import URL, Review, clusters, config_map, stream, team
from tests.support.teams import xnamespace


@pytest.fixture
def review(tmp_path, monkeypatch):
    return Review(tmp_path, monkeypatch)


def app(name, text="old", **source):
    return team(name, **source) | {f"{name}/a.yaml": stream(config_map("a", text=text))}


def test_a_change_to_one_team_among_many_renders_only_that_team(review, monkeypatch):
    elsewhere = team("far", repoURL="file:///never/fetched")
    review.commit({name: text for n in range(20) for name, text in app(f"team-{n}").items()} | elsewhere)
    review.write(app("team-7", "new"))
    rendered, objects = [], Renderer._objects
    monkeypatch.setattr(Renderer, "_objects", lambda self, job: rendered.append(job) or objects(self, job))

    run = review.diff()
    assert (run.exit_code, run.stderr) == (1, "1 to update.\n")
    assert "== XArgoApp team-7 on in-cluster\nupdate ConfigMap team-7/a\n" in run.stdout
    assert [list(job.files[0][1].contents) for job in rendered] == [["team-7/a.yaml"]] * 2


def test_a_removed_file_shows_what_goes_and_what_stays(review):
    review.commit(app("shop") | {"argosy/trial.yaml": stream(xnamespace("trial", deletionPolicy="Delete"))})
    review.write({"argosy/shop.yaml": None, "argosy/trial.yaml": None})

    printed = json.loads(review.diff("-o", "json", "argosy/shop.yaml", path="argosy/trial.yaml").stdout)
    changes = [*printed["changes"], *printed["groups"][0]["changes"]]
    fates = {(each["kind"], each["name"]): (each["action"], bool(each["danger"])) for each in changes}
    assert fates["Namespace", "trial"] == ("delete", True)
    assert fates["XArgoApp", "shop"] == ("delete", False)
    assert fates["Namespace", "shop"] == fates["ConfigMap", "a"] == ("release", False)


def test_a_file_that_cannot_be_read_deletes_nothing(review):
    review.commit(app("shop"))
    review.write({"argosy/shop.yaml": "kind: ["})
    run = review.diff()
    assert (run.exit_code, run.stdout) == (1, "") and "New errors:\nargosy/shop.yaml:" in run.stderr


def test_what_is_not_rendered_is_named_and_never_unchanged(review):
    review.commit(app("shop", plugin={"name": "cue"}) | {"argosy/mesh.yaml": stream(component())})
    same = review.diff()
    review.write({"shop/a.yaml": "changed"})
    for run, code in ((same, 0), (review.diff(), 1)):
        assert run.exit_code == code and "No changes" not in run.output
        assert "not rendered: XArgoApp shop on in-cluster: it uses the plugin cue\n" in run.stdout
        assert ("changed, but not rendered: XArgoApp shop" in run.stdout) == bool(code)
        assert ("2 resources not rendered, 1 of them changed." in run.stderr) == bool(code)
        assert "not rendered: FleetComponent argocd/mesh: the files hold none of its clusters" in run.stdout


def test_wrong_usage_exits_2(review):
    review.commit(app("shop"))
    for arguments, message in {
        ("--base", "nowhere", "argosy"): 'has no revision "nowhere"',
        ("--base", "HEAD", "missing"): 'no file or folder "missing", here or in HEAD',
        ("--base", "HEAD", "--cluster", "a", "argosy"): "--cluster needs --manifests",
        ("--base", "HEAD", "--context", "a", "argosy"): "reads no cluster",
        ("--base", "HEAD", "argosy", ".."): "is outside the repository",
    }.items():
        run = review.argosy("diff", *arguments)
        assert run.exit_code == 2 and message in run.stderr


@pytest.mark.parametrize("target", ["../../private.yaml", "../.git/private.yaml"])
def test_a_link_out_is_an_error_of_its_file_and_can_be_removed(review, target):
    review.commit(app("shop"))
    review.write({f"argosy/{target}": stream(xnamespace("private"))} | app("shop", "new"))
    (review.path / "argosy/link.yaml").symlink_to(target)

    comment = review.diff("-omarkdown").stdout
    assert "### New errors\n\n```text\n- argosy/link.yaml:1: error: is a link that leads outside" in comment
    assert "+   text: new" in comment and "private" not in comment
    review.commit({})
    assert "Errors that the base has already:\nargosy/link.yaml:1" in review.diff().stderr
    review.write({"argosy/link.yaml": None})
    assert review.diff().stderr == "No changes.\n"


def fleet(*names):
    mesh = component(source={"repoURL": URL, "path": "mesh"}, deletionPolicy="Delete")
    return {
        "argosy/clusters.yaml": clusters({name: {} for name in names}),
        "argosy/mesh.yaml": stream(mesh),
        "mesh/a.yaml": stream(config_map("a", text="old")),
    }


@pytest.mark.parametrize("typo", ["bootstrp", "[bootstrap"])
def test_a_cluster_with_a_typo_loses_nothing_and_gets_other_changes(review, typo):
    files = fleet("asia", "us")
    review.commit(files)
    review.write({"argosy/clusters.yaml": files["argosy/clusters.yaml"].replace("bootstrap", typo)})
    review.write({"mesh/a.yaml": stream(config_map("a", text="new"))})

    run = review.diff()
    assert run.stdout.startswith("== FleetComponent argocd/mesh on 2 clusters\n   asia, us\n")
    assert "New errors:\nargosy/clusters.yaml:" in run.stderr and "\n1 to update. What has" in run.stderr


def test_a_change_that_varies_by_cluster_is_shown_once_with_the_lines_that_vary(review):
    names = ["asia", "europe", "test", "us"]
    waves = [{"name": "canary", "clusters": {"names": ["test"]}}, {"name": "rest"}]
    mesh = component(source={"repoURL": URL, "path": "mesh/${cluster.name}"}, rollout={"waves": waves})
    review.commit(
        fleet(*names) | {"argosy/mesh.yaml": stream(mesh)} | {f"mesh/{n}/README": "" for n in names}
    )
    for name in names:
        text = f"level=1\nzone={name.replace('us', 'asia')}\n"
        review.write({f"mesh/{name}/a.yaml": stream(config_map("a", file=text))})

    run = review.diff()
    assert run.stdout.splitlines()[:11] == [
        "== FleetComponent argocd/mesh on 4 clusters",
        "   wave canary: test",
        "   wave rest: asia, europe, us",
        "create ConfigMap mesh/a",
        "+ apiVersion: v1",
        "+ data:",
        "+   file: |",
        "+     level=1",
        "+     zone=test   # on test",
        "+     zone=asia   # on asia, us",
        "+     zone=europe   # on europe",
    ]
    assert run.stderr.endswith("\n1 to create.\n")
    assert review.diff("-omarkdown").stdout.count("<details>") == 1
    assert len(json.loads(review.diff("-ojson").stdout)["groups"]) == 3


def test_what_the_base_could_not_read_is_not_simply_new(review):
    review.commit(fleet("us") | {"argosy/clusters.yaml": "kind: ["})
    review.write(fleet("us"))
    assert "argosy/clusters.yaml: warning: has an error in the base, so what it holds" in review.diff().stderr


def test_a_root_app_does_not_show_a_resource_that_is_refused(review):
    review.commit(team("root", path="argosy"))
    spec = {"url": "https://git.example.com/a.git", "password": "hunter2"}
    wrong = {"apiVersion": "argosy.dev/v1", "kind": "Repository", "metadata": {"name": "a"}, "spec": spec}
    review.write({"argosy/repository.yaml": stream(wrong)})
    run = review.diff()
    assert "New errors:\nargosy/repository.yaml:" in run.stderr and "hunter2" not in run.output
