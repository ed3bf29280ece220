# What the commands are given, so that their JSON has something in every list.
apiVersion: argosy.dev/v1
kind: XNamespace
metadata: {name: shop}
spec:
  owner: {team: checkout, email: checkout@example.com}
---
apiVersion: argosy.dev/v1
kind: XArgoApp
metadata: {name: homeless}
spec:
  source: {repoURL: "git://127.0.0.1:1/app", path: .}
---
apiVersion: argosy.dev/v1
kind: TargetCluster
metadata: {name: spare, namespace: argocd, labels: {ring: main}}
spec:
  server: https://127.0.0.1:1
  auth: {gcp: {}}
---
apiVersion: argosy.dev/v1
kind: FleetComponent
metadata: {name: settled, namespace: argocd}
spec:
  source: {repoURL: "git://127.0.0.1:1/chart", targetRevision: 3.0.0, values: {replicas: 1}}
  overrides:
    - {name: large, clusters: {matchLabels: {ring: main}}, values: {replicas: 4}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: old}
data:
  url: https://argocd.example.com
  no.such.key: x
