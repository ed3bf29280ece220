"""Sources of Applications that between them use every field. An e2e test holds them to Argo CD's API."""

GIT = {"repoURL": "https://git.example.com/shop.git", "targetRevision": "1.*", "path": "deploy"}
CHART = {"repoURL": "https://charts.example.com", "chart": "redis", "targetRevision": "1.10"}
_CAPABILITIES = {"kubeVersion": "1.31.0", "apiVersions": ["example.com/v1"]}
_VARIABLES = [{"name": "a", "value": "1", "code": True}]

_HELM = {
    "valuesObject": {"a": 1},
    "valueFiles": ["prod.yaml"],
    "releaseName": "cache",
    "parameters": [{"name": "a", "value": "1", "forceString": True}],
    "fileParameters": [{"name": "b", "path": "b.txt"}],
    "ignoreMissingValueFiles": True,
    "namespace": "shop",
    "passCredentials": True,
    "skipCrds": True,
    "skipSchemaValidation": True,
    "skipTests": True,
    "version": "v3",
    **_CAPABILITIES,
}
_KUSTOMIZE = {
    "commonAnnotations": {"revision": "$ARGOCD_APP_REVISION"},
    "commonAnnotationsEnvsubst": True,
    "commonLabels": {"tier": "web"},
    "components": ["../tls"],
    "forceCommonAnnotations": True,
    "forceCommonLabels": True,
    "ignoreMissingComponents": True,
    "images": ["app:1"],
    "labelIncludeTemplates": True,
    "labelWithoutSelector": True,
    "namePrefix": "a-",
    "nameSuffix": "-z",
    "namespace": "shop",
    "patches": [{"path": "a.yaml", "patch": "[]", "target": {"kind": "Pod"}, "options": {"a": True}}],
    "replicas": [{"name": "web", "count": 2}, {"name": "worker", "count": "3"}],
    "version": "v5",
    **_CAPABILITIES,
}
_DIRECTORY = {
    "recurse": True,
    "include": "*.yaml",
    "exclude": "test/*",
    "jsonnet": {"extVars": _VARIABLES, "tlas": _VARIABLES, "libs": ["vendor"]},
}
_PLUGIN = {
    "name": "cue",
    "env": [{"name": "A", "value": "1"}],
    "parameters": [{"name": "a", "string": "1", "array": ["1"], "map": {"a": "1"}}],
}

EVERY_FIELD = {
    "helm": CHART | {"helm": _HELM},
    "helm-text": CHART | {"helm": {"releaseName": "cache", "values": "a: null # unset\n"}},
    "kustomize": GIT | {"kustomize": _KUSTOMIZE},
    "directory": GIT | {"directory": _DIRECTORY, "ref": "files", "name": "Files", "tagPrefix": "shop/"},
    "plugin": GIT | {"plugin": _PLUGIN},
}
