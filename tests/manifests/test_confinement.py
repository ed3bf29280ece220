"""A source reads nothing outside itself, and what would be run is named instead. No program is started."""

import json

import pytest

from argosy.manifests import SourceError, Unsupported, directory, helm, kustomize, limits
from argosy.manifests.charts import packed
from argosy.manifests.documents import Documents
from argosy.manifests.jobs import Application, Request
from argosy.manifests.trees import Files, Tree
from tests.support.review import chart, config_map, stream

MANIFEST = stream(config_map("a", text="é"))
OUTSIDE, ABSENT = "outside the source", "there is no"


@pytest.fixture
def job(tmp_path):
    (tmp_path / "private.yaml").write_text(MANIFEST)

    def job(tool, files, links=None, **options):
        root = tmp_path / "repository"
        given = {".git/config": "token", "ignored.yaml": "", "app/README.md": "", **files}
        Files(
            {name: text if isinstance(text, bytes) else text.encode() for name, text in given.items()}
        ).write(root)
        for name, target in (links or {}).items():
            (root / name).symlink_to(target.format(outside=tmp_path))
        app = Application("app", {}, settings={"kustomize.buildOptions": "--enable-helm --enable-exec"})
        source = {"repoURL": "https://127.0.0.1:1/a.git", tool.__name__.rpartition(".")[2]: options}
        request = Request(app, source, Tree(root, "", frozenset(["ignored.yaml"])), "app", lambda name: None)
        return tool.job(request) if tool is directory else tool.job(request, None)

    return job


@pytest.mark.parametrize("target", ["../../private.yaml", "{outside}/private.yaml", "../up/private.yaml"])
@pytest.mark.parametrize("tool", [directory, helm, kustomize])
def test_no_link_leads_out(job, tool, target):
    files = chart("app") | {"app/kustomization.yaml": "resources: [a.yaml]"}
    with pytest.raises(SourceError, match="is a link that leads outside"):
        job(tool, files, {"app/a.yaml": target, "up": ".."})


def test_a_link_within_is_followed_and_a_loop_ends(job):
    assert job(directory, {"a.yaml": MANIFEST}, {"app/a.yaml": "../a.yaml"}).files[0][1].contents
    with pytest.raises(SourceError, match="loop of links"):
        job(helm, chart("app"), {"app/loop": "."})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"valueFiles": ["../../private.yaml"]}, OUTSIDE),
        ({"valueFiles": ["/../private.yaml"]}, OUTSIDE),
        ({"valueFiles": ["../../*.yaml"]}, OUTSIDE),
        ({"valueFiles": ["https://127.0.0.1:1/values.yaml"]}, OUTSIDE),
        ({"valueFiles": ["../.git/config"]}, ABSENT),
        ({"valueFiles": ["../.g*/*"]}, ABSENT),
        ({"valueFiles": ["../ignored.yaml"]}, ABSENT),
        ({"fileParameters": [{"name": "a", "path": "../../private.yaml"}]}, OUTSIDE),
        ({"fileParameters": [{"name": "a=../../private.yaml,b", "path": "values.yaml"}]}, "in its name"),
    ],
)
def test_helms_options_stay_inside(job, options, message):
    with pytest.raises(SourceError, match=message):
        job(helm, chart("app"), **options)


def test_a_dependency_stays_inside(job):
    with pytest.raises(SourceError, match=OUTSIDE):
        job(helm, chart("app", dependencies=[{"name": "a", "repository": "file://../.."}]))


def test_an_archive_stays_inside(job):
    with pytest.raises(SourceError, match="illegal path"):
        job(helm, chart("app") | {"app/charts/a.tgz": packed("a", Files({"../../b": b""}))})


@pytest.mark.parametrize(
    ("fields", "failure"),
    [
        ({"resources": ["../../private.yaml"]}, SourceError),
        ({"patchesStrategicMerge": ["{/../../../private.yaml"]}, SourceError),
        ({"Bases": ["../.."]}, SourceError),
        ({"components": ["/"]}, SourceError),
        ({"patches": [{"PATH": "../../private.yaml"}]}, SourceError),
        ({"configMapGenerator": [{"files": ["a=../../private.yaml"]}]}, SourceError),
        ({"secretGenerator": [{"envs": ["../.git/config"]}]}, SourceError),
        (
            {"transformers": ["{apiVersion: builtin, kind: PatchTransformer, metadata: {}, path: ../../a}"]},
            SourceError,
        ),
        ({"helmCharts": [{"name": "a", "releaseName": "--post-renderer=a"}]}, SourceError),
        ({"helmCharts": [{"name": "a"}], "helmGlobals": {"chartHome": "../.."}}, SourceError),
        ({"helmCharts": [{"name": "a"}], "helmGlobals": {"configHome": "."}}, Unsupported),
        ({"resources": ["https://127.0.0.1:1/a.yaml"]}, Unsupported),
        ({"resources": ["git@127.0.0.1:a/b"]}, Unsupported),
        ({"generators": ["{apiVersion: example.com/v1, kind: Run, metadata: {}}"]}, Unsupported),
    ],
)
def test_a_kustomization_stays_inside(job, fields, failure):
    with pytest.raises(SourceError, match=r"outside the source|no file \.git|illegal|plugin") as raised:
        job(kustomize, {"app/kustomization.yaml": json.dumps(fields)})
    assert raised.type is failure


def test_no_build_option_turns_plugins_on(job):
    assert job(kustomize, {"app/kustomization.yaml": "{}"}).steps == (("build", "."),)


def test_a_source_that_is_too_large_is_refused(job, monkeypatch):
    monkeypatch.setattr(limits, "MAX_INPUT", 2**20)
    large = {"app/charts/a.tgz": packed("a", Files({"zeros": bytes(2**21)}))}
    with pytest.raises(SourceError, match="more than 1 MiB"):
        job(helm, chart("app") | large)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_manifest_may_be_saved_as_windows_does(job, encoding):
    files = job(directory, {"app/a.yaml": MANIFEST.replace("\n", "\r\n").encode(encoding)}).files[0][1]
    assert list(directory.objects_in(files, Documents())) == [config_map("a", text="é")]


def test_a_broken_manifest_is_told_by_file_and_line(job):
    files = job(directory, {"app/a.yaml": MANIFEST + "---\nkind: [\n"}).files[0][1]
    with pytest.raises(SourceError, match=r"app/a\.yaml:10: is not valid YAML"):
        list(directory.objects_in(files, Documents()))


@pytest.mark.parametrize(
    "text", ['{"name": "no manifest"}', "{} {}", '{"a": NaN}', '{"a":' * 200 + "1" + "}" * 200]
)
def test_json_that_is_no_manifest_is_an_error_as_in_argocd(job, text):
    with pytest.raises(SourceError, match=r"^app/a\.json"):
        list(directory.objects_in(job(directory, {"app/a.json": text}).files[0][1], Documents()))


def test_jsonnet_is_named(job):
    with pytest.raises(Unsupported, match="is Jsonnet"):
        job(directory, {"app/a.jsonnet": "{}"})
