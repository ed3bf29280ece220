# The root of the platform: it syncs this folder, which may hold any kind. Guard it like cluster-admin.
apiVersion: argosy.dev/v1
kind: XArgoApp
metadata:
  name: platform
spec:
  source:
    repoURL: https://git.example.com/platform/tenants.git
    targetRevision: HEAD
    path: platform/production
    directory:
      recurse: true
      exclude: root.yaml        # an app that held itself would wait for its own health; apply it by hand
  clusterResourceWhitelist:
    - {group: "*", kind: "*"}
