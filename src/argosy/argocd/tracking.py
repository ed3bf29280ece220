"""The marks by which Argo CD knows the objects that it has synced."""

from argosy.core.objects import Obj, annotations_of

TRACKING_ID_ANNOTATION = "argocd.argoproj.io/tracking-id"
INSTALLATION_ID_ANNOTATION = "argocd.argoproj.io/installation-id"

DEFAULT_TRACKING_LABEL = "app.kubernetes.io/instance"
CHART_TRACKING_LABEL = "argocd.argoproj.io/instance"
"""What Argo CD's Helm chart sets instead of the default."""


def tracking_app(obj: Obj) -> str:
    """The Application that its tracking annotation names. Empty if it has none."""
    return annotations_of(obj).get(TRACKING_ID_ANNOTATION, "").partition(":")[0]
