# Two clusters, and a mesh that reaches the canary first. Try: argosy fleet plan examples/fleet/mesh.yaml
apiVersion: argosy.dev/v1
kind: TargetCluster
metadata:
  name: eu-1
  namespace: argocd
  labels: {env: prod, cloud: gcp, region: europe-west1, ring: canary}
spec:
  bootstrap:
    kubeconfigSecretRef: {name: eu-1-kubeconfig, key: value}
---
apiVersion: argosy.dev/v1
kind: TargetCluster
metadata:
  name: us-1
  namespace: argocd
  labels: {env: prod, cloud: aws, region: us-east-1}
spec:
  bootstrap:
    kubeconfigSecretRef: {name: us-1-kubeconfig, key: value}
---
apiVersion: argosy.dev/v1
kind: FleetComponent
metadata: {name: mesh, namespace: argocd}
spec:
  source:
    repoURL: https://charts.example.com
    chart: mesh
    targetRevision: 1.8.0
    values:
      clusterName: ${cluster.name}
      proxy: {replicas: 2, logLevel: warn}
  destination: {namespace: mesh-system}
  clusters:
    matchLabels: {env: prod}
  overrides:
    - name: aws
      clusters: {matchLabels: {cloud: aws}}
      values: {proxy: {replicas: 4}}
    - name: try-1.9
      clusters: {names: [us-1]}
      targetRevision: 1.9.0
  rollout:
    waves:
      - {name: canary, clusters: {matchLabels: {ring: canary}}, soak: 10m}
      - {name: rest, maxParallel: "25%", approval: Manual}
    onFailure: Rollback
