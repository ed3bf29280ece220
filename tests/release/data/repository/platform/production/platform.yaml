# The platform team's rules. `kubectl explain platform.spec --recursive` lists them all. What is not
# written here has its default; a list or map that is written replaces its default.
apiVersion: argosy.dev/v1
kind: Platform
metadata:
  name: default
spec:
  tenancy:
    privilegedApps:             # keep reservedNames in ArgoCD/values.yaml in step
      - name: app-of-apps       # by name alone: it syncs teams' files and nothing else
      - name: platform          # pinned to this folder: it may sync anything
        repoURL: https://git.example.com/platform/tenants.git
        targetRevision: HEAD
        path: platform/production
    sourceRepos: ["*"]          # narrow it, like https://git.example.com/${team}/*
    sizes:
      small: {cpu: "2", memory: 4Gi, pods: 30}
      medium: {cpu: "8", memory: 16Gi, pods: 100}
      large: {cpu: "32", memory: 64Gi, pods: 300}
