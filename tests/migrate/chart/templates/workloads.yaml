{{- $image := printf "quay.io/argoproj/argocd:%s" .Chart.AppVersion }}
apiVersion: apps/v1
kind: Deployment
{{ include "metadata" (list . "redis") }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: argocd-redis}
  template:
    metadata:
      labels: {{- include "labels" (list . "redis") | nindent 8 }}
    spec:
      containers:
        - name: redis
          image: redis:8.2.3-alpine
          args: [--save, "", --appendonly, "no", "--requirepass $(REDIS_PASSWORD)"]
          env:
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: argocd-redis, key: auth}}
          ports: [{name: redis, containerPort: 6379}]
---
apiVersion: apps/v1
kind: Deployment
{{ include "metadata" (list . "repo-server") }}
spec:
  selector:
    matchLabels: {{- include "selector" (list . "repo-server") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "labels" (list . "repo-server") | nindent 8 }}
    spec:
      serviceAccountName: argocd-repo-server
      automountServiceAccountToken: false
      containers:
        - name: repo-server
          image: {{ $image }}
          args: [/usr/local/bin/argocd-repo-server, --port=8081, --metrics-port=8084]
          env:
            {{- include "redis" . | nindent 12 }}
            - {name: ARGOCD_EXEC_TIMEOUT, value: 3m}
            - {name: VAULT_TOKEN, value: vault-hunter2}
          ports: [{name: repo-server, containerPort: 8081}, {name: metrics, containerPort: 8084}]
          readinessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 1}
          resources: {requests: {cpu: 10m}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: gpg-keys, mountPath: /app/config/gpg/source}
            - {name: gpg-keyring, mountPath: /app/config/gpg/keys}
            - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
      volumes:
        {{- range list "tmp" "gpg-keys" "gpg-keyring" "plugins" }}
        - {name: {{ . }}, emptyDir: {}}
        {{- end }}
---
apiVersion: apps/v1
kind: StatefulSet
{{ include "metadata" (list . "application-controller") }}
spec:
  serviceName: {{ .Values.prefix }}-application-controller
  selector:
    matchLabels: {{- include "selector" (list . "application-controller") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "labels" (list . "application-controller") | nindent 8 }}
    spec:
      serviceAccountName: argocd-application-controller
      containers:
        - name: application-controller
          image: {{ $image }}
          args: [/usr/local/bin/argocd-application-controller, --metrics-port=8082]
          env:
            {{- include "redis" . | nindent 12 }}
            {{- include "parameter" (list "ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER" "repo.server") | nindent 12 }}
          ports: [{name: metrics, containerPort: 8082}]
          readinessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 1}
          volumeMounts: [{name: argocd-home, mountPath: /home/argocd}]
      volumes: [{name: argocd-home, emptyDir: {}}]
---
apiVersion: apps/v1
kind: Deployment
{{ include "metadata" (list . "server") }}
spec:
  selector:
    matchLabels: {{- include "selector" (list . "server") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "labels" (list . "server") | nindent 8 }}
    spec:
      serviceAccountName: argocd-server
      containers:
        - name: server
          image: {{ $image }}
          args: [/usr/local/bin/argocd-server, --port=8080, --metrics-port=8083]
          env:
            {{- include "redis" . | nindent 12 }}
            {{- include "parameter" (list "ARGOCD_SERVER_REPO_SERVER" "repo.server") | nindent 12 }}
          ports: [{name: server, containerPort: 8080}, {name: metrics, containerPort: 8083}]
          readinessProbe: {httpGet: {path: /healthz, port: server}, periodSeconds: 1}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
{{- range $name, $ports := dict "redis" (list 6379) "repo-server" (list 8081) "server" (list 80 443) }}
---
apiVersion: v1
kind: Service
{{ include "metadata" (list $ $name) }}
spec:
  selector: {{- include "selector" (list $ $name) | nindent 4 }}
  ports:
    {{- range $ports }}
    - {name: port-{{ . }}, port: {{ . }}, targetPort: {{ $name }}}
    {{- end }}
{{- end }}
