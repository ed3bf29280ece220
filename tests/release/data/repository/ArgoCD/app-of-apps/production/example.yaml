# One file per team: a namespace, and the apps that deploy to it. Copy this one to begin.
# `argosy validate .` checks it, and `argosy render` shows everything that it makes.
apiVersion: argosy.dev/v1
kind: XNamespace
metadata:
  name: example                 # the namespace's name
spec:
  owner:
    team: example
    email: example@example.com
  roles:                        # a group of your identity provider: view, edit or admin, in Kubernetes
    example-dev: edit
  quota:
    resources: small            # or medium, or large
---
apiVersion: argosy.dev/v1
kind: XArgoApp
metadata:
  name: example                 # it deploys to the namespace of this name
spec:
  roles:                        # the same, on this app in Argo CD
    example-dev: edit
  source:                       # plain manifests, a kustomization or a chart
    repoURL: https://git.example.com/platform/tenants.git
    targetRevision: HEAD
    path: examples/hello
