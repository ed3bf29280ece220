"""Namespaces on other clusters: manifests, real clusters to deliver to, and what Argo CD would answer."""

from argosy.core.apikinds import NAMESPACE
from argosy.core.objects import api_kind_of, labels_of
from argosy.platform.model import Platform
from argosy.tenancy.delivery.applications import STAGE, XNAMESPACE_LABEL, Stage
from argosy.tenancy.model import Team
from argosy.tenancy.model.travel import objects_in
from argosy.tenancy.repository.scaffold import Scaffold
from tests.support.fleet import bootstrapped, compared
from tests.support.instances import instance


def chart_files():
    """The delivery chart, as `argosy init` writes it."""
    return Scaffold("https://git.example.com/tenants.git", "hub").delivery_files()


def platform(repo_url="git://127.0.0.1:1/tenants.git", **tenancy):
    return Platform.api_kind().new(
        "default", spec={"tenancy": {"delivery": {"repoURL": repo_url}, **tenancy}}
    )


def roaming_team(name="payments", **spec):
    """By default it may use every cluster."""
    return Team.api_kind().new(name, spec={"email": f"{name}@example.com", "clusters": {}, **spec})


def answered(application, namespace="Missing", now=None):
    """The status that Argo CD gives it. A comparison finds the `namespace` Missing, Synced or OutOfSync."""
    if labels_of(application)[STAGE] in (Stage.NAMESPACE, Stage.ROLES):
        namespace = "Synced"
    found = {"status": "OutOfSync", "health": {"status": "Missing"}}
    found = found if namespace == "Missing" else {"status": namespace}
    resources = [
        {"kind": "Namespace", "name": obj["metadata"]["name"], **found}
        for obj in objects_in(application)
        if api_kind_of(obj) == NAMESPACE
    ]
    return compared(application, now, sync=found["status"]) | {"resources": resources}


class Clusters:
    """The hub of a sandbox with a real Argo CD, the delivery chart in a repository, and the Platform.

    `labels` names the sandbox's other clusters. None is registered until `register`.
    """

    def __init__(self, sandbox, labels, **tenancy):
        self.hub, self._labels = sandbox.hub, labels
        self.remotes = dict(zip(labels, sandbox.remotes, strict=True))
        self.repository = sandbox.repository("delivery", chart_files())
        self.hub.create_namespace("argocd")
        self.hub.apply([instance("argocd", scope="Cluster", profile="core"), self.platform(**tenancy)])

    def __getitem__(self, name):
        return self.remotes[name]

    def platform(self, **tenancy):
        return platform(self.repository.url, **tenancy)

    def register(self, *names):
        for name in names:
            self.hub.apply(bootstrapped(name, "argocd", self[name].kubeconfig_text(), **self._labels[name]))
        for name in names:
            self.hub.wait_ready("TargetCluster", name, "argocd")
        self.hub.wait_ready("ArgoCDInstance", "argocd", "argocd")

    def applications(self, namespace):
        return self.hub.list("Application", "argocd", labels={XNAMESPACE_LABEL: namespace})

    def wait_states(self, namespace, **states):
        """Until the XNamespace's status says exactly this of its clusters. `eu_1` stands for eu-1."""
        wanted = {name.replace("_", "-"): state for name, state in states.items()}

        def says_so(obj):
            status = obj.get("status", {})
            current = status.get("observedGeneration") == obj["metadata"]["generation"]
            return current and {each["name"]: each["state"] for each in status.get("clusters", ())} == wanted

        return self.hub.wait_for("XNamespace", namespace, until=says_so)
