apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: {{ .Release.Name }}
spec:
  refreshInterval: 1h
  secretStoreRef:
    kind: ClusterSecretStore
    name: {{ .Values.apiKey.store | quote }}
  target:
    name: {{ .Release.Name }} # the Secret that the agent's Pods read
  data:
    - secretKey: api-key
      remoteRef:
        key: {{ .Values.apiKey.remoteKey | quote }}
