"""The marks by which Argo CD knows the objects that it has synced."""

TRACKING_ID_ANNOTATION = "argocd.argoproj.io/tracking-id"
INSTALLATION_ID_ANNOTATION = "argocd.argoproj.io/installation-id"

DEFAULT_TRACKING_LABEL = "app.kubernetes.io/instance"
CHART_TRACKING_LABEL = "argocd.argoproj.io/instance"
"""What Argo CD's Helm chart sets instead of the default."""
