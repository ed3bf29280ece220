"""Checks: what Prometheus or an HTTP server must say before a wave passes."""
