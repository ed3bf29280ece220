"""ConfigManagementPlugin: its checks, and the sidecar that it becomes."""
