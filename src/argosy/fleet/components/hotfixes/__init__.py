"""Hotfixes: patches that lie over whichever revision each cluster has, and travel by themselves."""
