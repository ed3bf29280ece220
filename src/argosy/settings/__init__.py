"""Typed settings for the Argo CD in a namespace, whoever installed it."""
