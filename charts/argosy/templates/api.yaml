{{- /* Argosy's CRDs are not in crds/, where Helm would never upgrade them. An annotation keeps them on uninstall. */ -}}
{{ .Files.Get "generated/api.yaml" }}
