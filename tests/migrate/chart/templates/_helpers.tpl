{{- define "selector" -}}
app.kubernetes.io/name: argocd-{{ index . 1 }}
app.kubernetes.io/instance: {{ (first .).Release.Name }}
{{- end }}

{{- define "labels" -}}
{{ include "selector" . }}
app.kubernetes.io/component: {{ index . 1 }}
app.kubernetes.io/part-of: argocd
{{- end }}

{{- define "metadata" -}}
metadata:
  name: {{ (first .).Values.prefix }}-{{ index . 1 }}
  namespace: {{ (first .).Release.Namespace }}
  labels: {{- include "labels" . | nindent 4 }}
{{- end }}

{{- define "settings" -}}
metadata:
  name: argocd-{{ index . 1 }}
  namespace: {{ (first .).Release.Namespace }}
  labels: {{- include "labels" . | nindent 4 }}
{{- end }}

{{- define "parameter" -}}
- name: {{ first . }}
  valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: {{ last . }}, optional: true}}
{{- end }}

{{- define "redis" -}}
{{ include "parameter" (list "REDIS_SERVER" "redis.server") }}
- name: REDIS_PASSWORD
  valueFrom: {secretKeyRef: {name: argocd-redis, key: auth}}
{{- end }}
