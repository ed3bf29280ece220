"""Reads values of the `argo-cd` Helm chart, in the spellings of its versions 4 to 10."""
