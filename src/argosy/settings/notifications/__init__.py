"""Argo CD's own notifications: `spec.notifications` of an ArgoCDConfig, and argocd-notifications-cm."""
