apiVersion: v1
kind: ConfigMap
{{ include "settings" (list . "cm") }}
data:
  application.resourceTrackingMethod: annotation
  application.instanceLabelKey: argocd.argoproj.io/instance
  installationID: the-old-one
  accounts.robot: apiKey
  timeout.reconciliation: 120s
  ui.bannercontent: Moving soon
  ui.bannerposition: sideways
  resource.customizations: |
    example.com/Widget:
      health.lua: |
        return {status = "Healthy"}
    "*.example.org/*":
      health.lua: |
        return {status = "Progressing"}
---
apiVersion: v1
kind: ConfigMap
{{ include "settings" (list . "cmd-params-cm") }}
data:
  redis.server: {{ .Values.prefix }}-redis:6379
  repo.server: {{ .Values.prefix }}-repo-server:8081
---
apiVersion: v1
kind: ConfigMap
{{ include "settings" (list . "rbac-cm") }}
data:
  policy.csv: |
    g, robot, role:readonly
---
apiVersion: v1
kind: Secret
{{ include "settings" (list . "secret") }}
type: Opaque
---
apiVersion: v1
kind: Secret
{{ include "settings" (list . "redis") }}
data:
  auth: {{ b64enc "redis-hunter2" }}
---
apiVersion: v1
kind: Secret
metadata:
  name: shop
  namespace: {{ .Release.Namespace }}
  labels: {argocd.argoproj.io/secret-type: repository}
data:
  url: {{ b64enc .Values.repository }}
  username: {{ b64enc "deploy" }}
  password: {{ b64enc "git-hunter2" }}
