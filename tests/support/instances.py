"""Manifests for tests of ArgoCDInstances."""

from argosy.core.apikinds import APPLICATION
from argosy.instances.model import ArgoCDInstance


def instance(namespace="shop", name="argocd", **spec):
    return ArgoCDInstance.api_kind().new(name, namespace, spec=spec)


def application(namespace, url, destination=None, name="web", **metadata):
    spec = {
        "project": "default",
        "source": {"repoURL": url, "path": ".", "targetRevision": "main"},
        "destination": {"server": "https://kubernetes.default.svc", "namespace": destination or namespace},
        "syncPolicy": {"automated": {"prune": True, "selfHeal": True}},
    }
    app = APPLICATION.new(name, namespace, spec=spec)
    app["metadata"] |= metadata
    return app


def greeting(text, name="greeting"):
    """The files of a repository that holds one ConfigMap."""
    manifest = f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  text: '{text}'\n"
    return {f"{name}.yaml": manifest}
