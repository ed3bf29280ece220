{{/* A generated file, moved to the release's namespace. Takes the root and the file's name. */}}
{{- define "argosy.generated" -}}
{{- $root := first . -}}
{{- $root.Files.Get (printf "generated/%s.yaml" (last .)) | replace "argosy-system" (quote $root.Release.Namespace) -}}
{{- end -}}

{{/* The generated Deployment, with the values laid over it. */}}
{{- define "argosy.deployment" -}}
{{- $deployment := include "argosy.generated" (list . "deployment") | fromYaml -}}
{{- $template := $deployment.spec.template -}}
{{- $container := first $template.spec.containers -}}
{{- $_ := set $deployment.spec "replicas" .Values.replicas -}}
{{- $_ = set $container "image" (printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion)) -}}
{{- $_ = set $container "resources" .Values.resources -}}
{{- with .Values.image.pullPolicy }}{{ $_ = set $container "imagePullPolicy" . }}{{ end -}}
{{- with .Values.env }}{{ $_ = set $container "env" . }}{{ end -}}
{{- with .Values.podAnnotations }}{{ $_ = set $template.metadata "annotations" . }}{{ end -}}
{{- range $field := list "affinity" "imagePullSecrets" "nodeSelector" "priorityClassName" "tolerations" -}}
{{- with get $.Values $field }}{{ $_ = set $template.spec $field . }}{{ end -}}
{{- end -}}
{{- toYaml $deployment -}}
{{- end -}}
