{{- if .Values.monitoring.enabled }}
{{- range include "argosy.generated" (list . "monitoring") | fromYamlArray }}
{{- $_ := merge .metadata.labels ($.Values.monitoring.labels | default dict) }}
---
{{ toYaml . }}
{{- end }}
{{- end }}
