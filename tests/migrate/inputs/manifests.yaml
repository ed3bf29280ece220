# An install from plain manifests, grown over the years.
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: gitops}
data:
  url: https://argocd.example.com
  admin.enabled: "false"
  accounts.ci: apiKey, login
  application.resourceTrackingMethod: annotation
  installationID: prod-1
  timeout.reconciliation: 1m30s
  kustomize.buildOptions: --enable-helm
  exec.enabled: "true"
  oidc.config: |
    name: Company
    issuer: https://login.example.com
    clientID: argocd
    clientSecret: $oidc:client-secret
    requestedScopes: [openid, groups]
  resource.exclusions: |
    - apiGroups: [velero.io]
      kinds: [Backup]
      clusters: ["*"]
  resource.customizations: |
    example.com/Widget:
      health.lua.useOpenLibs: true
      health.lua: |
        return {status = "Healthy", message = string.upper("legacy")}
      ignoreDifferences: |
        jsonPointers: [/spec/replicas]
    "*.crossplane.io/*":
      health.lua: |
        return {status = "Progressing"}
    apps/Deployment:
      ignoreDifferences: |
        jsonPointers: [/spec/overridden]
  resource.customizations.ignoreDifferences.apps_Deployment: |
    managedFieldsManagers: [kube-controller-manager]
  resource.customizations.ignoreResourceUpdates.all: |
    jsonPointers: [/status]
  resource.customizations.health.PersistentVolumeClaim: |
    return {status = "Healthy"}
  resource.customizations.knownTypeFields.argoproj.io_Rollout: |
    - {field: spec.template.spec, type: core/v1/PodSpec}
  resource.customizations.actions.batch_CronJob: |
    discovery.lua: |
      return {suspend = {}}
    definitions:
      - name: suspend
        action.lua: |
          obj.spec.suspend = true
          return obj
  repositories: |
    - url: https://git.example.com/legacy/app.git
      usernameSecret: {name: legacy, key: user}
      passwordSecret: {name: legacy, key: token}
    - {type: helm, name: charts, url: "https://charts.example.com"}
  repository.credentials: |
    - url: git@git.example.com:platform/
      sshPrivateKeySecret: {name: legacy, key: ssh}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-rbac-cm, namespace: gitops}
data:
  policy.default: role:readonly
  scopes: "[groups, email]"
  policy.csv: |
    # Who deploys
    p, role:deployer, applications, sync, */*, allow
    g, "cn=ops,dc=example", role:deployer
  policy.audit.csv: |
    g, auditors, role:readonly
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cmd-params-cm, namespace: gitops}
data:
  server.insecure: "true"
  controller.status.processors: "40"
  controller.sharding.algorithm: round-robin
---
apiVersion: v1
kind: Secret
metadata:
  name: shop
  namespace: gitops
  labels: {argocd.argoproj.io/secret-type: repository}
stringData:
  url: https://git.example.com/shop/deploy.git
  project: shop
  username: deploy
  password: git-hunter2
  enableLfs: "true"
---
apiVersion: v1
kind: Secret
metadata:
  name: cluster-eu
  namespace: gitops
  labels: {argocd.argoproj.io/secret-type: cluster, region: eu}
stringData:
  name: eu-1
  server: https://eu-1.example.com:6443
  namespaces: shop, billing
  config: '{"bearerToken": "cluster-hunter2", "tlsClientConfig": {"insecure": true}}'
