{{- /*
Argosy passes a namespace's objects in the value `objects`. They are data, never templates.

Without that value the chart fails. Argo CD then changes nothing, whereas it would prune all that was left out.
*/}}
{{- if not (kindIs "slice" .Values.objects) }}
  {{- fail "the value `objects` is missing; only Argosy installs this chart, for an XNamespace with `clusters`" }}
{{- end }}
{{- range .Values.objects }}
---
{{ toJson . }}
{{- end }}
