"""What a diff finds, with or without a cluster."""

from argosy.preview.changes import Change
from argosy.preview.result import Comparison, Group, Unrendered, Waves, gravity

__all__ = ["Change", "Comparison", "Group", "Unrendered", "Waves", "gravity"]
