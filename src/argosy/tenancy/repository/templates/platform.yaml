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
        repoURL: $repo_url
        targetRevision: $revision
        path: $platform_path
    sourceRepos: ["*"]          # narrow it, like https://git.example.com/$${team}/*
    rootFollowsApps: false      # a team's failing app is the team's alarm, and leaves the roots healthy
    namespaceLabels:            # on every team's Namespace
      pod-security.kubernetes.io/enforce: baseline    # no Pod may reach into its node
      pod-security.kubernetes.io/warn: restricted     # raise enforce to this once nothing warns
    allowEgressTo: []           # open to teams that limit their egress, like {namespace: monitoring}
    delivery:                   # the chart that carries a namespace with `clusters` to them
      repoURL: $repo_url
      targetRevision: $revision
      path: $delivery_path
    maxHard:                    # the most of each that a namespace may have
      services.loadbalancers: "2"
      persistentvolumeclaims: "50"
    sizes:
      small: {cpu: "2", memory: 4Gi, pods: 30}
      medium: {cpu: "8", memory: 16Gi, pods: 100}
      large: {cpu: "32", memory: 64Gi, pods: 300}
