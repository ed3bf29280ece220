{{- range list "application-controller" "server" "repo-server" }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: argocd-{{ . }}, namespace: {{ $.Release.Namespace }}}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ .Release.Name }}-{{ .Release.Namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
  - {kind: ServiceAccount, name: argocd-application-controller, namespace: {{ .Release.Namespace }}}
  - {kind: ServiceAccount, name: argocd-server, namespace: {{ .Release.Namespace }}}
