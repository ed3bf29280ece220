"""Sources that between them use what the repo server can do, and the repository that they are in."""

import json

from tests.support.review import chart, config_map, stream, template

SEEN = template(
    "{{ .Release.Name }}",
    values=".Values",
    namespace=".Release.Namespace",
    chart=".Chart.Version",
    minor=".Capabilities.KubeVersion.Minor",
    budgets='.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget"',
    widgets='.Capabilities.APIVersions.Has "example.com/v1/Widget"',
)
CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.example.com"},
    "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"}},
}
ROLE = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "reader"}}
DEPLOYMENT = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "web"},
    "spec": {
        "selector": {"matchLabels": {"app": "web"}},
        "template": {
            "metadata": {"labels": {"app": "web"}},
            "spec": {"containers": [{"name": "web", "image": "web:1"}]},
        },
    },
}


def published_chart(version):
    return chart(
        "greeting",
        SEEN.replace("{{ .Release.Name }}", "{{ .Release.Name }}-{{ .Chart.Name }}"),
        version=version,
    )


def files(index):
    def hook(name, when):
        metadata = {"name": name, "namespace": "shop", "annotations": {"helm.sh/hook": when}}
        return stream(config_map(name, text=when) | {"metadata": metadata})

    def one(name):
        return stream(config_map(name, text=name))

    def kustomization(folder, **fields):
        return {f"{folder}/kustomization.yaml": json.dumps(fields)}

    inflated = {"name": "greeting", "releaseName": "inflated", "namespace": "shop", "valuesInline": {"a": 1}}
    component = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
    dependencies = [
        {"name": "greeting", "version": "1.x", "repository": index},
        {"name": "library", "version": "1.0.0", "repository": "file://../library", "alias": "local"},
    ]
    return {
        "plain/a.yaml": "# A comment\n---\n" + one("a") + "---\n" + stream(ROLE),
        "plain/b.json": json.dumps(config_map("b", text="json")),
        "plain/list.yml": stream(
            {"apiVersion": "v1", "kind": "List", "items": [config_map("listed", a="1")]}
        ),
        "plain/windows.yaml": "\ufeff" + one("windows").replace("\n", "\r\n"),
        "plain/skipped.yaml": "# +argocd:skip-file-rendering\n" + one("skipped"),
        "plain/values.yaml": "replicas: 3\n",
        "plain/notes.txt": one("text"),
        "plain/deep/c.yaml": one("c"),
        "plain/deep/test/d.yaml": one("d"),
        **chart("web", SEEN, values={"a": "chart", "b": "chart", "c": "chart", "d": {"e": 1}}),
        "web/crds/widgets.yaml": stream(CRD),
        "web/prod.yaml": "a: prod\nb: prod\nflag: on\n",
        "web/helm-variables.yaml": "a: by name\n",
        "web/note.txt": "one, two\nthree\n",
        "shared/10.yaml": "a: ten\nb: ten\n",
        "shared/20.yaml": "a: twenty\nc: twenty\n",
        "shared/more/05.yaml": "c: below\n",
        **chart("overridden", SEEN),
        "overridden/.argocd-source.yaml": "helm: {releaseName: all, parameters: [{name: a, value: all}]}\n",
        "overridden/.argocd-source-helm-overrides.yaml": "path: web\n"
        "helm: {parameters: [{name: b, value: own}]}\n",
        **chart("hooks", hook("before", "pre-install"), hook("test", "test")),
        **chart("library", template("library", values=".Values")),
        **chart("umbrella", dependencies=dependencies, values={"greeting": {"text": "from above"}}),
        **chart("vendored", dependencies=[{"name": "inner", "version": "1.0.0"}]),
        **chart("vendored/charts/inner", SEEN),
        **kustomization(
            "base", resources=["web.yaml"], configMapGenerator=[{"name": "env", "envs": ["a.env"]}]
        ),
        "base/web.yaml": stream(DEPLOYMENT),
        "base/a.env": "A=1\n",
        **kustomization(
            "overlay", resources=["../base"], patches=[{"path": "more.yaml"}], transformers=["tag.yaml"]
        ),
        "overlay/more.yaml": stream(DEPLOYMENT | {"spec": {"replicas": 2}}),
        "overlay/tag.yaml": "{apiVersion: builtin, kind: ImageTagTransformer, metadata: {name: t}, "
        "imageTag: {name: web, newTag: '2'}}",
        **kustomization("extra", **component, resources=["extra.yaml"]),
        "extra/extra.yaml": one("extra"),
        **chart("mixed", SEEN),
        **kustomization("mixed", resources=["plain.yaml"]),
        "mixed/plain.yaml": one("kustomized"),
        **kustomization("inflating", helmCharts=[inflated]),
        **chart("inflating/charts/greeting", SEEN),
    }


def sources(git, first, index, oci):
    def folder(path, **options):
        return {"source": {"repoURL": git, "path": path, **options}}

    def published(url, version, **options):
        return {"source": {"repoURL": url, "chart": "greeting", "targetRevision": version, **options}}

    parameters = [
        {"name": "a", "value": "one,two"},
        {"name": "list", "value": "{1,2}"},
        {"name": "d.e", "value": "007", "forceString": True},
        {"name": "number", "value": "7"},
    ]
    variables = "$ARGOCD_APP_NAME ${ARGOCD_APP_REVISION_SHORT} $ARGOCD_APP_SOURCE_PATH $HOME $$5"
    patch = {"target": {"kind": "Deployment"}, "patch": "- {op: add, path: /spec/paused, value: true}"}
    labels = {"commonLabels": {"tier": "web"}}
    return {
        "folder": folder("plain"),
        "folder-recurse": folder("plain", directory={"recurse": True}),
        "folder-include": folder("plain", directory={"recurse": True, "include": "{*.json,deep/*}"}),
        "folder-exclude": folder("plain", directory={"recurse": True, "exclude": "*/test/*"}),
        "folder-tags": folder("plain", targetRevision="1.*"),
        "folder-commit": folder("plain", targetRevision=first),
        "helm": folder("web"),
        "helm-values": folder("web", valueFiles=["prod.yaml"], values={"a": "inline", "d": None}),
        "helm-parameters": folder(
            "web", values={"a": "inline"}, helm={"parameters": parameters, "skipCrds": True}
        ),
        "helm-files": folder(
            "web",
            valueFiles=["/shared/**/*.yaml", "missing.yaml", "../shared/10.yaml"],
            helm={"ignoreMissingValueFiles": True, "fileParameters": [{"name": "note", "path": "note.txt"}]},
        ),
        "helm-variables": folder(
            "web",
            valueFiles=["$ARGOCD_APP_NAME.yaml"],
            helm={"parameters": [{"name": "b", "value": variables}]},
        ),
        "helm-cluster": folder(
            "web",
            releaseName="other",
            helm={
                "kubeVersion": "v1.29.4-eks-1",
                "apiVersions": ["example.com/v1/Widget"],
                "namespace": "seen",
            },
        ),
        "helm-overrides": folder("overridden"),
        "helm-hooks": folder("hooks"),
        "helm-hooks-no-tests": folder("hooks", helm={"skipTests": True}),
        "helm-dependencies": folder("umbrella"),
        "helm-vendored": folder("vendored"),
        "index": published(index, "1.0.0", values={"text": "exact"}),
        "index-range": published(index, "1.x"),
        "registry": published(oci, "1.2.0"),
        "kustomize": folder("overlay"),
        "kustomize-names": folder(
            "overlay", kustomize={"namePrefix": "a-", "nameSuffix": "-z", "namespace": "shop", **labels}
        ),
        "kustomize-edits": folder(
            "base",
            kustomize={
                "images": ["web=other:$ARGOCD_APP_REVISION_SHORT_8"],
                "replicas": [{"name": "web", "count": 5}],
                "commonAnnotations": {"path": "$ARGOCD_APP_SOURCE_PATH"},
                "commonAnnotationsEnvsubst": True,
                "labelWithoutSelector": True,
                **labels,
            },
        ),
        "kustomize-patches": folder(
            "overlay",
            kustomize={
                "patches": [patch],
                "components": ["../extra", "../none"],
                "ignoreMissingComponents": True,
            },
        ),
        "kustomize-beside-chart": folder("mixed"),
        "kustomize-charts": folder("inflating"),
        "several-ref": {
            "sources": {
                "chart": published(index, "2.0.0", valueFiles=["$files/shared/20.yaml"])["source"],
                "files": {"repoURL": git},
            }
        },
        "several-duplicate": {
            "sources": {
                "a": folder("plain")["source"],
                "b": folder("plain", targetRevision="v1.1.0")["source"],
            }
        },
    }


NAMES = list(sources("", "", "", ""))
