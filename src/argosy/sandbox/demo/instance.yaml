apiVersion: v1
kind: Namespace
metadata:
  name: argocd
---
apiVersion: argosy.dev/v1
kind: ArgoCDConfig
metadata:
  name: demo
  namespace: argocd
spec:
  reconciliation: {timeout: 10s, jitter: 0s} # so that a commit arrives while you watch
---
apiVersion: argosy.dev/v1
kind: ArgoCDInstance
metadata:
  name: argocd
  namespace: argocd
spec:
  version: v$version
  scope: Cluster
