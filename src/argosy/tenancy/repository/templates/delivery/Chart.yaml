apiVersion: v2
name: delivery
description: Emits the objects that Argosy gives it, and nothing else. It carries a team's namespace to other clusters.
version: 1.0.0
