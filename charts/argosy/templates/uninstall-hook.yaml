{{- /* Helm does not know of the webhook and the finalizers. Left behind, they would block changes and deletes. */ -}}
{{- $template := (include "argosy.deployment" . | fromYaml).spec.template }}
{{- $container := omit (first $template.spec.containers) "lifecycle" "ports" "startupProbe" "livenessProbe" "readinessProbe" }}
{{- $_ := set $container "args" (list "uninstall" "--keep-manifests") }}
{{- $pod := omit $template.spec "topologySpreadConstraints" }}
{{- $_ = set $pod "containers" (list $container) }}
{{- $_ = set $pod "restartPolicy" "Never" }}
apiVersion: batch/v1
kind: Job
metadata:
  name: argosy-uninstall
  namespace: {{ quote .Release.Namespace }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    metadata: {{ toJson (omit $template.metadata "labels") }}
    spec: {{ toJson $pod }}
