"""Instances: an Argo CD for any team, at its own version, whole or in part."""
