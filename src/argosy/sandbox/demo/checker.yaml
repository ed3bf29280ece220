# The demo has no Prometheus and its clusters run no workload, so its check asks the API server for the banner.
apiVersion: v1
kind: ServiceAccount
metadata: {name: banner-check, namespace: argocd}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: banner-check}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [banner], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: banner-check}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: banner-check}
subjects:
  - {kind: ServiceAccount, name: banner-check, namespace: argocd}
