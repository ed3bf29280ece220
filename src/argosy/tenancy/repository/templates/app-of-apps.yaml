# The root of the teams: it syncs every team's file for this cluster.
apiVersion: argosy.dev/v1
kind: XArgoApp
metadata:
  name: app-of-apps
spec:
  source:
    repoURL: $repo_url
    targetRevision: $revision
    path: ArgoCD
    values:
      cluster: $cluster
  clusterResourceWhitelist:
    - {group: argosy.dev, kind: XNamespace}
    - {group: argosy.dev, kind: XArgoApp}
  syncPolicy:
    syncOptions:
      - ApplyOutOfSyncOnly=true # one team's change writes only that team's resources
