"""Typed settings for the Argo CD of a namespace, whoever installed it."""
