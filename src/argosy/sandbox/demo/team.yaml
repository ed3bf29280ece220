apiVersion: argosy.dev/v1
kind: XNamespace
metadata:
  name: checkout
spec:
  owner:
    team: payments
    email: payments@example.com
  roles:
    payments-dev: edit
  quota:
    resources: small
---
apiVersion: argosy.dev/v1
kind: XArgoApp
metadata:
  name: checkout
spec:
  roles:
    payments-dev: edit
  source:
    repoURL: $repo_url
    path: deploy
