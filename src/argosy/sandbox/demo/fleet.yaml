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
      - name: canary
        clusters: {matchLabels: {ring: canary}}
        soak: 2s
        checks:
          - name: finished-text
            interval: 5s
            http:
              url: $hub_url/api/v1/namespaces/banner-canary/configmaps/banner
              expect: "!json.data.text.contains('TODO')"
              tokenSecretRef: {name: banner-check, key: token}
              caSecretRef: {name: banner-check, key: ca.crt}
      - {name: rest}
    onFailure: Rollback
