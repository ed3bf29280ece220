"""Where things stand in a tenants repository."""

CHART = "ArgoCD"
TEAMS = "app-of-apps"
"""Below the chart. It holds one folder for each cluster."""
PLATFORM = "platform"
"""Beside the chart. It holds one folder for each cluster."""
SCHEMAS = ".schemas"
