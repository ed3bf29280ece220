# A small install as a cluster returns it, with some of everything that people add.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-server
  namespace: argocd
  uid: "1"
  labels: {app.kubernetes.io/part-of: argocd, team: platform}
spec:
  replicas: 2
  minReadySeconds: 5
  selector: {matchLabels: {app.kubernetes.io/name: argocd-server}}
  strategy: {type: Recreate}
  template:
    metadata:
      labels: {app.kubernetes.io/name: argocd-server, tier: web}
      annotations: {checksum/cm: abc, example.com/inject: "true"}
    spec:
      serviceAccountName: argocd-server
      imagePullSecrets: [{name: mirror}]
      dnsPolicy: ClusterFirst
      terminationGracePeriodSeconds: 90
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000}
      containers:
        - name: argocd-server
          image: quay.io/argoproj/argocd:v3.4.3
          args: [/usr/local/bin/argocd-server, --port=8080, --enable-gzip]
          stdin: true
          ports: [{name: server, containerPort: 8080}, {name: debug, containerPort: 6060}]
          readinessProbe: {httpGet: {path: /healthz, port: 8080}}
          env:
            - name: ARGOCD_SERVER_INSECURE
              valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.insecure, optional: true}}
            - name: OWN_URL
              valueFrom: {configMapKeyRef: {name: argocd-cm, key: url}}
          volumeMounts: [{name: authorities, mountPath: /app/config/tls}]
      volumes:
        - {name: authorities, configMap: {name: company-authorities}}
        - {name: spare, configMap: {name: spare}}
status: {replicas: 2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-repo-server, namespace: argocd}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: argocd-repo-server}}
  template:
    spec:
      serviceAccountName: vault-reader
      imagePullSecrets: [{name: tools}]
      containers:
        - name: argocd-repo-server
          image: quay.io/argoproj/argocd:v3.4.3
          command: [sh, -c, warm-up && argocd-repo-server]
          env: [{name: HELM_CACHE_HOME, value: /cache}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: argocd-server, namespace: argocd, annotations: {example.com/role: reader}}
imagePullSecrets: [{name: other}]
---
apiVersion: v1
kind: Service
metadata: {name: argocd-server, namespace: argocd}
spec:
  type: LoadBalancer
  clusterIP: 10.0.0.9
  externalTrafficPolicy: Local
  ports: [{name: https, port: 443, targetPort: 8080, nodePort: 30443}, {name: grpc, port: 9090}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: argocd-server, namespace: argocd}
spec:
  tls: [{hosts: [cd.example.com], secretName: cd-tls}, {hosts: [cd.example.org], secretName: org-tls}]
  rules:
    - host: cd.example.com
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: argocd-server, port: {name: https}}}}
          - {path: /docs, pathType: Prefix, backend: {service: {name: docs, port: {number: 80}}}}
    - host: cd.example.org
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: argocd-server, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
rules: [{apiGroups: [""], resources: [pods/exec], verbs: [create]}]
