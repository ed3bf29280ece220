"""Argosy runs Argo CD as a service."""

__version__ = "0.1.0"
