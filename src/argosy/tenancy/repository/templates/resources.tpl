{{- /*
Emits each resource found below app-of-apps/<cluster>/. Files are data, never templates.

Any fault fails the whole chart. Argo CD then changes nothing, whereas it would prune a resource that
was left out.
*/}}

{{- define "app-of-apps.file" }}
  {{- $text := .text | trimPrefix "\ufeff" | replace "\r\n" "\n" }}
  {{- /* A marker at the start of a line cannot be part of a value: there it is indented. */}}
  {{- range $document := regexSplit "(?m)^(%YAML .*|---|\\.\\.\\.)([ \t]|$)" $text -1 }}
    {{- $json := regexMatch "^\\s*\\{\\s*\"" $document | ternary (fromJson $document) (dict "Error" "not JSON") }}
    {{- $parsed := hasKey $json "Error" | ternary (fromYaml $document) $json }}
    {{- $items := list $parsed }}
    {{- if hasKey $parsed "Error" }}
      {{- $items = fromYamlArray $document }}
      {{- if and $items (not (kindIs "map" (first $items))) }}
        {{- fail (printf "%s does not parse: %v" $.file $parsed.Error) }}
      {{- end }}
    {{- else if and (hasSuffix "List" (toString $parsed.kind)) (kindIs "slice" $parsed.items) }}
      {{- $items = $parsed.items }}
    {{- end }}
    {{- range $item := compact $items }}
      {{- include "app-of-apps.resource" (dict "resource" $item "file" $.file "rules" $.rules) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "app-of-apps.resource" }}
  {{- if not (and (kindIs "map" .resource) (kindIs "map" .resource.metadata)) }}
    {{- fail (printf "%s holds something that is not a resource; give it apiVersion, kind and metadata" .file) }}
  {{- end }}
  {{- $kind := toString .resource.kind }}
  {{- $metadata := .resource.metadata }}
  {{- $tenancy := and (eq (toString .resource.apiVersion) "argosy.dev/v1") (has $kind (list "XNamespace" "XArgoApp")) }}
  {{- if and (hasPrefix "argosy.dev/" (toString .resource.apiVersion)) (eq $kind "Team") }}
    {{- fail (printf "%s holds a Team, which sets a team's limits; it belongs in the platform folder" .file) }}
  {{- end }}
  {{- if not (or $tenancy (has $kind .rules.extraKinds)) }}
    {{- fail (printf "%s holds a %s of %v, which is neither XNamespace nor XArgoApp of argosy.dev/v1, nor in extraKinds" .file $kind .resource.apiVersion) }}
  {{- end }}
  {{- if not (and $metadata.name (kindIs "string" $metadata.name)) }}
    {{- fail (printf "%s: metadata.name of its %s is missing or not text; write it in quotes" .file $kind) }}
  {{- end }}
  {{- if and $tenancy $metadata.namespace }}
    {{- fail (printf "%s: %s %s has metadata.namespace, but is cluster-scoped; remove it" .file $kind $metadata.name) }}
  {{- end }}
  {{- if and (eq $kind "XArgoApp") (has $metadata.name .rules.reservedNames) }}
    {{- fail (printf "%s: %s is the name of a root app; choose another" .file $metadata.name) }}
  {{- end }}
  {{- $identity := printf "%s %s" $kind (list $metadata.namespace $metadata.name | compact | join "/") }}
  {{- if hasKey .rules.seen $identity }}
    {{- fail (printf "%s is defined in both %s and %s; rename or remove one" $identity (get .rules.seen $identity) .file) }}
  {{- end }}
  {{- $_ := set .rules.seen $identity .file }}
  {{- /* What `kubectl get -o yaml` adds. */}}
  {{- $written := omit $metadata "creationTimestamp" "generation" "managedFields" "resourceVersion" "uid" "finalizers" }}
---
{{ set (omit .resource "status") "metadata" $written | toJson }}
{{- end }}

{{- if not .Values.cluster }}
  {{- fail "the value `cluster` is missing; set it in the root app, to a folder below app-of-apps/" }}
{{- end }}
{{- $folder := printf "app-of-apps/%v/" .Values.cluster }}
{{- $reserved := append (default list .Values.reservedNames) .Release.Name }}
{{- $rules := dict "seen" dict "extraKinds" (default list .Values.extraKinds) "reservedNames" $reserved }}
{{- $found := false }}
{{- range $file, $bytes := .Files }}
  {{- if hasPrefix $folder $file }}
    {{- $found = true }}
    {{- if and (regexMatch "(?i)\\.(ya?ml|json)$" $file) (not (contains "/." (dir $file))) }}
      {{- include "app-of-apps.file" (dict "file" $file "text" (toString $bytes) "rules" $rules) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if not $found }}
  {{- fail (printf "the cluster %v has no folder %s; fix the root app's `cluster` value, or add the folder" .Values.cluster $folder) }}
{{- end }}
