"""Talks to repositories as Argo CD does: git, chart repositories and registries."""
