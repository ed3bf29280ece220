apiVersion: argosy.dev/v1
kind: FleetComponent
metadata:
  name: banner
  namespace: argocd
spec:
  source:
    repoURL: $repo_url
    targetRevision: $version
    values:
      cluster: $${cluster.name}
  clusters:
    matchLabels: {env: demo}
  overrides:
    - name: canary
      clusters: {matchLabels: {ring: canary}}
      destination: {namespace: banner-canary}
  rollout:
    waves:
      - {name: canary, clusters: {matchLabels: {ring: canary}}, soak: 2s}
      - {name: rest}
    onFailure: Rollback
