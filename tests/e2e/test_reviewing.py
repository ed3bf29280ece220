"""`diff --base` and `render --manifests` with real git, Helm and Kustomize. They need no cluster."""

import json
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest
import yaml

from argosy.cli.markdown import MARKER
from argosy.core.objects import ApiKind, encode_data
from argosy.sandbox import programs
from tests.support import delivery
from tests.support.fleet import component, labelled
from tests.support.instances import instance
from tests.support.registry import PASSWORD, USER, helm
from tests.support.repository_server import repository_server
from tests.support.review import (
    URL,
    Review,
    chart,
    clusters,
    config_map,
    repository_in,
    stream,
    team,
    template,
)
from tests.support.teams import xargoapp, xnamespace
from tests.support.varied_sources import CRD, DEPLOYMENT, ROLE

TEXT = template(text=".Values.text")
WAVES = {"waves": [{"name": "canary", "clusters": labelled(ring="canary")}, {"name": "rest"}]}
FLEET = clusters({"asia": {"size": "big"}, "europe": {}, "test": {"ring": "canary"}, "us": {"size": "big"}})


@pytest.fixture
def review(tmp_path, monkeypatch):
    return Review(tmp_path, monkeypatch)


def mesh(source, **spec):
    big = {"clusters": labelled(size="big"), "source": {"values": {"replicas": 5}}}
    return {"argosy/mesh.yaml": stream(component(source=source, rollout=WAVES, overrides=[big], **spec))}


def local(**source):
    return {"repoURL": URL, "path": "mesh", "releaseName": "mesh", **source}


@pytest.fixture
def published(review):
    """A private chart repository. Its second version drops a CRD, renames a StatefulSet and reads Secrets."""
    for version, name, resource in (("1.0.0", "db", "pods"), ("2.0.0", "database", "secrets")):
        role = ROLE | {"rules": [{"apiGroups": [""], "resources": [resource], "verbs": ["get"]}]}
        store = DEPLOYMENT | {"kind": "StatefulSet", "metadata": {"name": name}}
        settings = template(version=".Chart.Version", replicas=".Values.replicas")
        crd = [stream(CRD)] * (version == "1.0.0")
        review.write(chart(f"../{version}/mesh", settings, stream(role, store), *crd, version=version))
        helm(review.outside, "package", review.outside / version / "mesh", "-d", review.outside / "charts")
    helm(review.outside, "repo", "index", review.outside / "charts")
    with repository_server(review.outside, PASSWORD) as server:
        entry = {"name": "ours", "url": f"{server.url}/charts", "username": USER, "password": PASSWORD}
        review.write({"../helm/repositories.yaml": json.dumps({"repositories": [entry]})})
        server.at = lambda version: {"repoURL": entry["url"], "chart": "mesh", "targetRevision": version}
        yield server


def test_a_new_version_shows_its_dangers_first_and_each_change_once(review, published):
    review.commit({"argosy/clusters.yaml": FLEET, **mesh(published.at("1.0.0"))})
    review.write(mesh(published.at("2.0.0")))
    run = review.diff()

    assert run.exit_code == 1
    dangers = run.stdout.partition("\n\n")[0].splitlines()
    assert [line.partition(" (of")[0].strip() for line in dangers] == [
        "Dangerous changes:",
        "delete CustomResourceDefinition widgets.example.com",
        "delete StatefulSet mesh/db",
        "update ClusterRole reader",
    ]
    assert dangers[-1].endswith("on test, asia, europe and 1 more: wider RBAC: get on secrets")
    assert "on 4 clusters\n   wave canary: test\n   wave rest: asia, europe, us\n" in run.stdout
    assert run.stdout.count("update ConfigMap mesh/settings") == 1
    assert "replicas" not in run.stdout.partition("==")[2], (
        "it differs between the clusters, but does not change"
    )
    assert "ApplicationSet" not in run.stdout
    assert review.runs.count("helm template --name-template=mesh") == 4, (
        "two sets of values, before and after"
    )

    published.requests.clear()
    assert review.diff().stdout == run.stdout
    assert published.requests == []

    without = review.argosy("diff", "--base", "HEAD", "argosy").stdout
    assert "+     targetRevision: 2.0.0" in without and "wave canary: test" in without
    assert "StatefulSet" not in without and review.runs == []


def test_a_version_that_does_not_exist_is_an_error_at_its_file(review, published):
    review.commit({"argosy/clusters.yaml": FLEET, **mesh(published.at("1.0.0"))})
    review.write(mesh(published.at("3.0.0")))
    for run in (review.diff(), review.render()):
        (error,) = (line for line in run.stderr.splitlines() if ": error: " in line)
        assert run.exit_code == 1
        assert error.startswith("argosy/mesh.yaml:8: error: spec.source: cannot be rendered for test, asia, ")
        assert 'helm: chart "mesh" matching 3.0.0 not found' in error
        assert PASSWORD not in run.output


def test_several_runs_at_once_share_the_cache(review, published):
    other = repository_in(review.outside / "other")
    other.commit({"web/a.yaml": stream(config_map("a"))})
    review.write(team("shop", **published.at("1.0.0")) | team("web", repoURL=f"file://{other.path}"))
    command = [sys.executable, "-m", "argosy", "render", "--manifests", "argosy"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]

    assert len({run.communicate()[0] for run in runs}) == 1 and [run.returncode for run in runs] == [0, 0, 0]
    entries = sorted(
        entry.name.partition("-")[0] for entry in (review.outside / "cache/argosy/sources").iterdir()
    )
    assert entries == ["chart", "git", "version"]

    other.commit({"web/a.yaml": stream(config_map("moved"))})
    assert "name: moved" in review.render().stdout


def test_a_template_that_fails_for_one_cluster_names_it_with_helms_message(review):
    picky = '{{ if eq .Values.text "europe" }}{{ fail "not for this region" }}{{ end }}'
    source = local(values={"text": "${cluster.name}"})
    review.commit({"argosy/clusters.yaml": FLEET, **mesh(source), **chart("mesh", TEXT)})
    review.write({"mesh/templates/picky.yaml": picky})

    run = review.diff()
    assert run.exit_code == 1 and "No changes" not in run.output
    assert (
        "New errors:\nargosy/mesh.yaml:8: error: spec.source: cannot be rendered for europe: helm: "
        "execution error at (mesh/templates/picky.yaml:1:36): not for this region\n"
    ) in run.stderr
    assert [obj["data"]["text"] for obj in review.objects("--cluster=us", "--cluster=asia")] == [
        '"asia"',
        '"us"',
    ]
    unknown = review.render("--cluster=azia")
    assert unknown.exit_code == 2 and 'did you mean "asia"' in unknown.stderr

    review.commit({})
    review.write({"mesh/templates/picky.yaml": None})
    assert "on europe: it cannot be rendered as it was before" in review.diff().stdout


def test_secrets_are_hidden_and_what_varies_is_no_change(review):
    secret = """
apiVersion: v1
kind: Secret
metadata: {name: keys}
data:
  random: {{ randAlphaNum 20 | b64enc }}
  given: {{ .Values.text | b64enc }}
  file: {{ printf "token: %s\\nlevel: %s\\n" uuidv4 .Values.text | b64enc }}
stringData:
  same: hunter2
"""
    job = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: {{ randAlpha 9 | lower }}\n"
    job += "  labels: {at: '{{ now }}'}"
    review.commit(team("shop") | chart("shop", secret, job, values={"text": "first-secret"}))
    review.write({"shop/README.md": "No object changes."})
    assert (review.diff().exit_code, len(review.runs)) == (0, 4)

    review.write({"shop/values.yaml": "text: second-secret"})
    assert review.diff().stdout.splitlines()[1:] == [
        "update Secret shop/keys",
        "  data:",
        "-   file: (hidden, old)",
        "-   given: (hidden, old)",
        "+   file: (hidden, new)",
        "+   given: (hidden, new)",
        "",
    ]
    review.write(team("new", path="shop"))
    printed = "".join(
        run.output for run in (review.diff("-ojson"), review.diff("-omarkdown"), review.render())
    )
    for value in ("first-secret", "second-secret", "hunter2"):
        assert value not in printed and encode_data({"": value})[""] not in printed
    assert "same: (hidden)" in printed


def test_a_change_to_one_team_renders_no_other_and_no_root(review):
    review.argosy("init", ".", "--cluster=dev", "--repo-url", URL)
    review.git("remote", "remove", "origin")
    teams = {f"ArgoCD/app-of-apps/dev/{name}.yaml": team(name)[f"argosy/{name}.yaml"] for name in ("a", "b")}
    review.commit(teams | chart("a", TEXT) | chart("b", TEXT))
    assert (review.diff(path=".").stderr, review.runs) == ("No changes.\n", [])

    review.write({"ArgoCD/app-of-apps/dev/a.yaml": team("a", values={"text": "new"})["argosy/a.yaml"]})
    assert "== XArgoApp a on dev\nupdate ConfigMap a/settings" in review.diff(path=".").stdout
    assert review.runs == ["helm template --name-template=a"] * 2

    review.write({"ArgoCD/templates/more.yaml": stream(config_map("more"))})
    assert "== XArgoApp app-of-apps on dev\ncreate ConfigMap argocd/more" in review.diff(path=".").stdout


def test_a_tag_of_the_repository_at_hand_is_not_the_working_tree(review):
    for text in ("one", "two"):
        review.commit({"shop/a.yaml": stream(config_map("a", text=text))})
        review.git("tag", text)
    review.commit(team("shop", targetRevision="one"))
    review.write({"shop/a.yaml": stream(config_map("a", text="unreleased"))})
    assert review.diff().exit_code == 0

    review.write(team("shop", targetRevision="two"))
    assert "-   text: one\n+   text: two\n" in review.diff().stdout


def test_who_moves_with_a_channel_is_told_without_a_cluster(review):
    def platform(version):
        spec = {"instances": {"channels": {"stable": version}}}
        rules = {
            "apiVersion": "argosy.dev/v1",
            "kind": "Platform",
            "metadata": {"name": "default"},
            "spec": spec,
        }
        return {"argosy/all.yaml": stream(rules, instance(channel="stable"))}

    review.commit(platform("v3.3.6"))
    review.write(platform("v3.4.3"))
    for output in ("text", "markdown"):
        run = review.argosy("diff", "--base", "HEAD", "-o", output, "argosy")
        assert "on the channel stable, moves from v3.3.6 to v3.4.3" in run.stdout, run.output


def test_a_team_on_clusters_shows_its_namespace_and_its_app_by_cluster(review):
    def files(where, role, text, **spec):
        namespace = xnamespace("shop", {"developers": role}, clusters=where, **spec)
        app = xargoapp("shop", source={"repoURL": URL, "path": "shop", "values": {"text": text}})
        return {"argosy/shop.yaml": stream(namespace, app)}

    rules = {
        "argosy/platform.yaml": stream(delivery.platform(), delivery.roaming_team()),
        "argosy/clusters.yaml": FLEET,
    }
    big = labelled(size="big")
    review.commit(
        rules
        | files(big, "view", "old")
        | chart("shop", template("{{ .Release.Name }}", text=".Values.text"))
    )
    review.write(files(big, "edit", "new"))
    run = review.diff()

    assert (
        "== XNamespace shop on 2 clusters\n   asia, us\ncreate RoleBinding shop/argosy-edit\n" in run.stdout
    ), run.output
    assert "delete RoleBinding shop/argosy-view\n" in run.stdout and "objects:" not in run.stdout
    assert "update ConfigMap shop/shop\n" in run.stdout.partition("== XArgoApp shop on 2 clusters")[2]
    assert review.runs == ["helm template --name-template=shop"] * 2
    assert {"Namespace", "RoleBinding", "ConfigMap"} <= {
        obj["kind"] for obj in review.objects("--cluster=us")
    }

    review.write(files({"names": ["us"]}, "view", "old", deletionPolicy="Delete"))
    left = review.diff().stdout
    assert "release Namespace shop" in left and "delete RoleBinding shop/argosy-view" in left
    assert "release ConfigMap shop/shop" in left and "Dangerous" not in left


def test_nothing_that_the_repository_names_is_run_and_the_environment_stays_out(review, monkeypatch):
    ran, script = review.outside / "ran", review.outside / "script"
    review.write({"../script": f"#!/bin/sh\ntouch {ran}\n"})
    script.chmod(0o755)
    plugin = {
        "name": "own",
        "version": "1.0.0",
        "downloaders": [{"command": str(script), "protocols": ["own"]}],
    }
    function = {"config.kubernetes.io/function": json.dumps({"exec": {"path": str(script)}})}
    generator = {
        "apiVersion": "example.com/v1",
        "kind": "Run",
        "metadata": {"name": "a", "annotations": function},
    }
    review.commit(
        team("variables", releaseName='x{{ env "TOKEN" }}')
        | chart("variables", template(name="a", release=".Release.Name"))
        | team("exec")
        | {"exec/kustomization.yaml": "generators: [run.yaml]", "exec/run.yaml": stream(generator)}
        | team("downloader")
        | chart("downloader", dependencies=[{"name": "a", "version": "1.0.0", "repository": "own://charts"}])
        | {".gitattributes": "* filter=own", "../plugins/own/plugin.yaml": json.dumps(plugin)}
    )
    review.write({"../gitconfig": f'[filter "own"]\nsmudge = {script}\n[protocol "ext"]\nallow = always\n'})
    monkeypatch.setenv("TOKEN", "leaked")
    monkeypatch.setenv("HELM_PLUGINS", str(review.outside / "plugins"))

    run = review.render()
    assert run.exit_code == 0 and "release: '\"x\"'" in run.stdout
    assert "XArgoApp exec on in-cluster: exec uses the Kustomize plugin Run" in run.stderr
    assert "XArgoApp downloader on in-cluster: own://charts needs a Helm plugin" in run.stderr

    review.write(
        team("helper", repoURL=f"ext::{script}")
        | team("flag", path="variables", releaseName=f"--post-renderer={script}")
    )
    errors = review.diff().stderr
    assert "transport 'ext' not allowed" in errors and "argosy/flag.yaml:" in errors
    assert not ran.exists()


@pytest.mark.parametrize(
    ("discover", "taken"),
    [
        ({"fileName": "./helmfile*"}, ["shop"]),
        ({"fileName": "*.cue"}, []),
        ({"find": {"glob": "**/*.cue"}}, ["blog"]),
        ({"find": {"command": ["false"]}}, ["blog", "shop"]),
    ],
)
def test_a_source_that_a_plugin_discovers_is_named_and_not_rendered(review, discover, taken):
    spec = {"generate": {"command": ["true"]}, "discover": discover}
    plugin = ApiKind("argosy.dev/v1", "ConfigManagementPlugin").new("own", "argocd", spec=spec)
    files = {"shop/helmfile.txt": "", "blog/deep/a.cue": "", "named/helmfile.txt": ""}
    apps = team("shop") | team("blog") | team("named", directory={"recurse": True})
    review.commit(apps | files | {"argosy/plugin.yaml": stream(plugin)})
    review.write(dict.fromkeys(files, "changed"))

    unrendered = json.loads(review.diff("-o", "json").stdout)["notRendered"]
    assert sorted(each["owner"] for each in unrendered) == [f"XArgoApp {name}" for name in taken]
    assert all(each["changed"] and "the plugin own" in each["reason"] for each in unrendered)


def test_a_diff_that_leaves_the_workloads_out_says_so(review):
    review.commit(team("shop") | chart("shop", TEXT))

    assert "--manifests does that" in review.argosy("diff", "--base", "HEAD", "argosy").stderr
    assert "--manifests" not in review.diff().stderr


def test_the_notes_on_teams_need_no_cluster(review):
    own = xnamespace("shop")
    review.commit({"argosy/shop.yaml": stream(own), "argosy/argocd.yaml": stream(instance("shop"))})
    review.write({"argosy/shop.yaml": None})

    assert "suspend" in review.diff("-o", "markdown").stdout


def test_a_schema_cannot_make_helm_read_a_file(review):
    review.write({"../schema.json": '{"required": ["told"]}'})
    schema = json.dumps({"$ref": f"file://{review.outside}/schema.json"})
    review.write(team("shop") | chart("shop", TEXT) | {"shop/values.schema.json": schema})
    assert review.render().exit_code == 0

    review.write({"shop/values.schema.json": '{"required": ["text"]}'})
    assert "missing property 'text'" in review.render().stderr


@pytest.mark.parametrize(
    ("limit", "value", "text", "message"),
    [
        (
            "RENDER_SECONDS",
            0.2,
            "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}",
            "took more than 0.2 s",
        ),
        ("MAX_OUTPUT", 2**20, "text: {{ repeat 2000000 `x` }}", "printed more than 1 MiB"),
        ("MAX_MEMORY", 2**28, "{{ repeat 400000000 `x` | sha256sum }}", "took more than 256 MiB"),
    ],
)
def test_a_chart_that_costs_too_much_is_stopped(review, monkeypatch, limit, value, text, message):
    monkeypatch.setattr(f"argosy.manifests.limits.{limit}", value)
    review.write(team("shop") | chart("shop", text))
    run = review.render()
    assert run.exit_code == 1 and message in run.stderr


def test_without_helm_only_helm_is_downloaded_and_that_is_said(review, monkeypatch):
    helm_folder, asked = programs.program("helm").parent, []
    review.write(team("shop") | chart("shop", TEXT))
    (only_git := review.outside / "only-git").mkdir()
    (only_git / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(only_git))
    monkeypatch.setenv("XDG_CACHE_HOME", str(review.outside / "empty"))
    monkeypatch.setattr(programs, "install", lambda *packages: asked.extend(packages) or helm_folder)

    run = review.render()
    assert (run.exit_code, [each.partition("==")[0] for each in asked]) == (0, ["kubernetes-helm"])
    assert run.stderr.startswith("helm is not on the PATH; getting ")


def test_a_terminal_shows_the_progress(review):
    review.write(team("shop") | chart("shop", TEXT))
    ours, theirs = pty.openpty()
    command, shown = [sys.executable, "-m", "argosy", "render", "--manifests", "argosy"], b""
    env = {"TERM": "xterm"} | {key: os.environ[key] for key in ("PATH", "XDG_CACHE_HOME")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=env) as run:
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
        os.close(ours)
        assert b"Rendering" in shown and run.stdout.read().startswith(b"---\n")


@pytest.fixture
def workflow(review):
    review.argosy("init", ".", "--cluster=dev", "--repo-url", URL)
    return review.path / ".github/workflows/validate.yaml"


def run_step(workflow, job, folder, **env):
    (script,) = (
        step["run"] for step in yaml.safe_load(workflow.read_text())["jobs"][job]["steps"] if "name" in step
    )
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    variables = os.environ | {"PATH": path} | {key: str(value) for key, value in env.items()}
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=variables).returncode


def test_the_workflow_is_valid_and_only_the_job_that_checks_nothing_out_may_write(workflow):
    subprocess.run([programs.install("actionlint==1.7.12") / "actionlint", workflow], check=True)
    parsed = yaml.safe_load(workflow.read_text())
    assert parsed["permissions"] == {"contents": "read"} and "pull_request_target" not in parsed[True]
    for job in parsed["jobs"].values():
        assert "permissions" not in job or "checkout" not in json.dumps(job)
        assert not any("${{" in step.get("run", "") for step in job["steps"])
    assert "secrets." not in workflow.read_text()


def test_the_workflow_shows_a_change_and_fails_only_for_a_new_error(review, workflow):
    review.commit({})
    review.git("checkout", "--quiet", "--detach")
    review.git("branch", "--delete", "main")
    env = {
        "GITHUB_BASE_REF": "trunk",
        "RUNNER_TEMP": review.outside,
        "GITHUB_STEP_SUMMARY": review.outside / "summary",
    }

    review.commit({"examples/hello/hello.yaml": stream(config_map("hello", message="### New errors\n"))})
    assert run_step(workflow, "diff", review.path, **env) == 0
    assert "-   message: Hello from git" in (review.outside / "diff.md").read_text()
    assert (review.outside / "summary").read_text() == (review.outside / "diff.md").read_text()

    review.commit({"examples/hello/hello.yaml": None})
    (review.path / "examples/hello").rmdir()
    assert run_step(workflow, "diff", review.path, **env) == 1
    assert "has no folder examples/hello" in (review.outside / "diff.md").read_text()


def test_the_workflow_leaves_no_older_diff_standing_when_it_has_none(review, workflow):
    review.commit({})
    review.commit({"README.md": "Another."})
    review.write({"../broken/argosy": "#!/bin/sh\nexit 2\n"})
    (review.outside / "broken/argosy").chmod(0o755)
    script = yaml.safe_load(workflow.read_text())["jobs"]["diff"]["steps"][-2]["run"]
    env = {"GITHUB_BASE_REF": "trunk", "RUNNER_TEMP": str(review.outside), "GITHUB_STEP_SUMMARY": os.devnull}
    env["PATH"] = f"{review.outside / 'broken'}{os.pathsep}{os.environ['PATH']}"

    assert subprocess.run(["bash", "-ec", script], env=os.environ | env).returncode == 1
    assert (review.outside / "diff.md").read_text().startswith(f"{MARKER}\n### New errors")


@pytest.mark.parametrize(
    ("found", "call"),
    [("", "POST repos/a/b/issues/7/comments"), ("31\n32", "PATCH repos/a/b/issues/comments/31")],
)
def test_the_workflow_keeps_to_one_comment(review, workflow, found, call):
    gh = f'#!/bin/sh\ncase "$*" in *--jq*) echo "{found}";; *) echo "$*" >> calls;; esac\n'
    review.write({"../bin/gh": gh, "../diff.md": "A diff."})
    (review.outside / "bin/gh").chmod(0o755)
    assert run_step(workflow, "comment", review.outside, GITHUB_REPOSITORY="a/b", NUMBER=7) == 0
    assert (review.outside / "calls").read_text() == f"api --silent --method {call} --field body=@diff.md\n"
