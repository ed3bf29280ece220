apiVersion: argosy.dev/v1
kind: XNamespace
metadata:
  name: ledger
spec:
  owner:
    team: payments
  clusters:
    matchLabels: {ring: main}
  quota:
    resources: small
---
apiVersion: argosy.dev/v1
kind: XArgoApp
metadata:
  name: ledger
spec:
  source:
    repoURL: $repo_url
    path: deploy
