"""Which labels and annotations describe a cluster, and so pass from one object to the next."""

from collections.abc import Mapping

# A copy of these would make a deployment tool take the copy for its own object, and prune it.
_BOOKKEEPING = (
    "app.kubernetes.io/instance",
    "app.kubernetes.io/managed-by",
    "argocd.argoproj.io/",
    "argosy.dev/",
    "helm.toolkit.fluxcd.io/",
    "kubectl.kubernetes.io/",
    "kustomize.toolkit.fluxcd.io/",
    "meta.helm.sh/",
)
_FOR_ARGOCD = ("argocd.argoproj.io/auto-label-cluster-info", "argocd.argoproj.io/skip-reconcile")


def describing(entries: Mapping[str, str]) -> dict[str, str]:
    return {
        key: value for key, value in entries.items() if key in _FOR_ARGOCD or not key.startswith(_BOOKKEEPING)
    }
