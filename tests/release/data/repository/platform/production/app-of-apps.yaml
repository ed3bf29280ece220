# The root of the teams: it syncs every team's file for this cluster.
apiVersion: argosy.dev/v1
kind: XArgoApp
metadata:
  name: app-of-apps
spec:
  source:
    repoURL: https://git.example.com/platform/tenants.git
    targetRevision: HEAD
    path: ArgoCD
    values:
      cluster: production
  clusterResourceWhitelist:
    - {group: argosy.dev, kind: XNamespace}
    - {group: argosy.dev, kind: XArgoApp}
  syncPolicy:
    syncOptions:
      - ApplyOutOfSyncOnly=true # one team's change writes only that team's resources
