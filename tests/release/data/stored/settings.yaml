apiVersion: argosy.dev/v1
kind: ArgoCDConfig
metadata:
  creationTimestamp: '2026-12-29T02:38:16Z'
  finalizers: [argosy.dev/teardown]
  generation: 1
  name: main
  namespace: argocd
  resourceVersion: '734'
  uid: 962cadc5-e4c6-4eb1-8194-bd1dfee4ac2f
spec: {accounts: {ci: {capabilities: [apiKey]}}, parameters: {controller: {statusProcessors: 10}}, rbac: {groups: {platform: admin}}, ui: {banner: {content: Hello}}}
status:
  argocdVersion: v3.4.3
  conditions:
  - {lastTransitionTime: '2026-12-29T02:38:16Z', message: Wrote 4 keys, observedGeneration: 1, reason: Reconciled, status: 'True', type: Ready}
  - {lastTransitionTime: '2026-12-29T02:38:16Z', message: Argo CD v3.4.3 has all that is used, observedGeneration: 1, reason: Compatible, status: 'True', type: Compatible}
  inventory: []
  keys: [argocd-cm/accounts.ci, argocd-cm/ui.bannercontent, argocd-cmd-params-cm/controller.status.processors, argocd-rbac-cm/policy.csv]
  observedGeneration: 1
---
apiVersion: argosy.dev/v1
kind: ConfigManagementPlugin
metadata:
  creationTimestamp: '2026-12-29T02:38:16Z'
  finalizers: [argosy.dev/teardown]
  generation: 1
  name: templates
  namespace: argocd
  resourceVersion: '945'
  uid: 425a6b2c-7aae-40a0-9dbf-1610830e7345
spec: {discover: {fileName: '*.tmpl'}, generate: {command: [sh, -c, cat *.tmpl]}, image: 'localhost/templates:1.0'}
status:
  argocdVersion: v3.4.3
  conditions:
  - lastTransitionTime: '2026-12-29T02:38:23Z'
    message: Runs as templates; applications that it rendered before need a hard refresh
    observedGeneration: 1
    reason: Reconciled
    status: 'True'
    type: Ready
  - {lastTransitionTime: '2026-12-29T02:38:16Z', message: Argo CD v3.4.3 has all that is used, observedGeneration: 1, reason: Compatible, status: 'True', type: Compatible}
  inventory:
  - {apiVersion: v1, kind: ConfigMap, name: plugin-templates-7ff25816, namespace: argocd}
  - {apiVersion: apps/v1, kind: Deployment, name: argocd-repo-server, namespace: argocd, patch: true}
  keys: [plugin-templates-7ff25816/plugin.yaml]
  observedGeneration: 1
---
apiVersion: argosy.dev/v1
kind: CustomHealthCheck
metadata:
  creationTimestamp: '2026-12-29T02:38:16Z'
  finalizers: [argosy.dev/teardown]
  generation: 1
  name: widgets
  namespace: argocd
  resourceVersion: '736'
  uid: 5d242182-f63a-44e5-a9d6-583e52d676cd
spec: {group: '*.example.com', kind: Widget, lua: 'return {status = "Healthy"}', useOpenLibs: false}
status:
  argocdVersion: v3.4.3
  conditions:
  - {lastTransitionTime: '2026-12-29T02:38:16Z', message: Wrote 1 key, observedGeneration: 1, reason: Reconciled, status: 'True', type: Ready}
  - {lastTransitionTime: '2026-12-29T02:38:16Z', message: Argo CD v3.4.3 has all that is used, observedGeneration: 1, reason: Compatible, status: 'True', type: Compatible}
  inventory: []
  keys: ['argocd-cm/resource.customizations[*.example.com/Widget]']
  observedGeneration: 1
---
apiVersion: argosy.dev/v1
kind: Repository
metadata:
  creationTimestamp: '2026-12-29T02:38:15Z'
  finalizers: [argosy.dev/teardown]
  generation: 1
  name: private
  namespace: argocd
  resourceVersion: '710'
  uid: b59d18b2-a76e-4773-9235-74c1c2fb79a4
spec:
  auth: {azureWorkloadIdentity: false, basic: {force: false, passwordSecretRef: {key: token, name: git}, username: deploy}}
  enableLFS: false
  enableOCI: false
  insecure: false
  plainHTTP: false
  probe: true
  type: git
  url: https://127.0.0.1:1/private.git
status:
  argocdVersion: v3.4.3
  conditions:
  - lastTransitionTime: '2026-12-29T02:38:16Z'
    message: Argo CD has it in Secret repository-https-127-0-0-1-1-private-80644763
    observedGeneration: 1
    reason: Reconciled
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-29T02:38:16Z'
    message: 'spec.url: the operator cannot reach it: no connection to 127.0.0.1:1; check the URL, or set probe: false if only Argo CD can reach it'
    observedGeneration: 1
    reason: Unreachable
    status: 'True'
    type: Warning
  - {lastTransitionTime: '2026-12-29T02:38:16Z', message: Argo CD v3.4.3 has all that is used, observedGeneration: 1, reason: Compatible, status: 'True', type: Compatible}
  - lastTransitionTime: '2026-12-29T02:38:16Z'
    message: 'the operator cannot reach it: no connection to 127.0.0.1:1'
    observedGeneration: 1
    reason: Unreachable
    status: 'False'
    type: Reachable
  inventory: [{apiVersion: v1, kind: Secret, name: repository-https-127-0-0-1-1-private-80644763, namespace: argocd}]
  keys:
  - repository-https-127-0-0-1-1-private-80644763/password
  - repository-https-127-0-0-1-1-private-80644763/type
  - repository-https-127-0-0-1-1-private-80644763/url
  - repository-https-127-0-0-1-1-private-80644763/username
  observedGeneration: 1
---
apiVersion: argosy.dev/v1
kind: RepositoryCredentials
metadata:
  creationTimestamp: '2026-12-29T02:38:15Z'
  finalizers: [argosy.dev/teardown]
  generation: 1
  name: teams
  namespace: argocd
  resourceVersion: '711'
  uid: b5754463-fdc4-4014-8d4a-08992c942595
spec:
  auth: {azureWorkloadIdentity: false, basic: {force: false, passwordSecretRef: {key: token, name: git}, username: deploy}}
  enableOCI: false
  plainHTTP: false
  type: git
  urlPrefix: https://127.0.0.1:1/teams/
status:
  argocdVersion: v3.4.3
  conditions:
  - lastTransitionTime: '2026-12-29T02:38:16Z'
    message: Argo CD has it in Secret repo-creds-https-127-0-0-1-1-teams-e5ba3549
    observedGeneration: 1
    reason: Reconciled
    status: 'True'
    type: Ready
  - {lastTransitionTime: '2026-12-29T02:38:16Z', message: Argo CD v3.4.3 has all that is used, observedGeneration: 1, reason: Compatible, status: 'True', type: Compatible}
  inventory: [{apiVersion: v1, kind: Secret, name: repo-creds-https-127-0-0-1-1-teams-e5ba3549, namespace: argocd}]
  keys:
  - repo-creds-https-127-0-0-1-1-teams-e5ba3549/password
  - repo-creds-https-127-0-0-1-1-teams-e5ba3549/type
  - repo-creds-https-127-0-0-1-1-teams-e5ba3549/url
  - repo-creds-https-127-0-0-1-1-teams-e5ba3549/username
  observedGeneration: 1
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  uid: ae87a7b6-dc62-4307-a1b5-dc887b69f5b7
  resourceVersion: '732'
  creationTimestamp: '2026-12-29T02:38:16Z'
  labels: {app.kubernetes.io/name: argocd-cm, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations:
    argosy.dev/digest: 9231185b47f31915
    argosy.dev/digest-c14adf54: d089d5df279ae2fa
    argosy.dev/owned-by: ArgoCDInstance argocd/argocd
    argosy.dev/settings: '{"ArgoCDConfig/main":["accounts.ci","ui.bannercontent"],"ArgoCDInstance":["resource.customizations.health.argosy.dev_ArgoCDConfig","resource.customizations.health.argosy.dev_ArgoCDInstance","resource.customizations.health.argosy.dev_Blueprint","resource.customizations.health.argosy.dev_ClusterDiscovery","resource.customizations.health.argosy.dev_ConfigManagementPlugin","resource.customizations.health.argosy.dev_CustomHealthCheck","resource.customizations.health.argosy.dev_FleetComponent","resource.customizations.health.argosy.dev_Platform","resource.customizations.health.argosy.dev_Repository","resource.customizations.health.argosy.dev_RepositoryCredentials","resource.customizations.health.argosy.dev_TargetCluster","resource.customizations.health.argosy.dev_XArgoApp","resource.customizations.health.argosy.dev_XNamespace","resource.customizations.ignoreResourceUpdates.all","resource.exclusions"],"CustomHealthCheck/widgets":["resource.customizations|*.example.com/Widget|health.lua"]}'
    argosy.dev/version: v3.4.3
data:
  accounts.ci: apiKey
  application.resourceTrackingMethod: annotation
  installationID: argocd-12be-cab81e5c
  resource.customizations: |
    '*.example.com/Widget':
      health.lua: return {status = "Healthy"}
  resource.customizations.health.argosy.dev_ArgoCDConfig: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_ArgoCDInstance: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_Blueprint: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_ClusterDiscovery: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_ConfigManagementPlugin: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_CustomHealthCheck: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_FleetComponent: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_Platform: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_Repository: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_RepositoryCredentials: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_TargetCluster: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_XArgoApp: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.health.argosy.dev_XNamespace: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Argosy"}
    end
    local holds, message = {}, "Waiting for Argosy"
    for _, condition in ipairs(obj.status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then message = condition.message end
    end
    local status = holds.Paused and "Suspended" or holds.Stalled and "Degraded" or holds.Ready and "Healthy"
    return {status = status or "Progressing", message = message}
  resource.customizations.ignoreResourceUpdates.all: 'jsonPointers: [/status]'
  resource.exclusions: '[{"apiGroups": ["", "discovery.k8s.io"], "kinds": ["Endpoints", "EndpointSlice"]}, {"apiGroups": ["authentication.k8s.io"], "kinds": ["SelfSubjectReview", "TokenReview"]}, {"apiGroups": ["authorization.k8s.io"], "kinds": ["LocalSubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"]}, {"apiGroups": ["certificates.k8s.io"], "kinds": ["CertificateSigningRequest"]}, {"apiGroups": ["cert-manager.io"], "kinds": ["CertificateRequest"]}, {"apiGroups": ["cilium.io"], "kinds": ["CiliumEndpoint", "CiliumEndpointSlice", "CiliumIdentity"]}, {"apiGroups": ["kyverno.io", "reports.kyverno.io", "wgpolicyk8s.io"], "kinds": ["AdmissionReport", "BackgroundScanReport", "EphemeralReport", "PolicyReport", "UpdateRequest", "ClusterAdmissionReport", "ClusterBackgroundScanReport", "ClusterEphemeralReport", "ClusterPolicyReport"]}]'
  ui.bannercontent: Hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cmd-params-cm
  namespace: argocd
  uid: 2e4f70c6-64be-442f-a829-c2b2a9bb2414
  resourceVersion: '723'
  creationTimestamp: '2026-12-29T02:38:16Z'
  labels: {app.kubernetes.io/name: argocd-cmd-params-cm, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations:
    argosy.dev/digest: 86e9c4f32e65fc1c
    argosy.dev/digest-c14adf54: ad04a647d2f67d64
    argosy.dev/owned-by: ArgoCDInstance argocd/argocd
    argosy.dev/settings: '{"ArgoCDConfig/main":["controller.status.processors"],"ArgoCDInstance":["controller.resource.health.persist"]}'
data: {controller.resource.health.persist: 'true', controller.status.processors: '10'}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-rbac-cm
  namespace: argocd
  uid: 46e0a4b2-6f3c-4136-b2d9-9372723c1b20
  resourceVersion: '724'
  creationTimestamp: '2026-12-29T02:38:16Z'
  labels: {app.kubernetes.io/name: argocd-rbac-cm, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations:
    argosy.dev/digest: 53a95dc10471037a
    argosy.dev/digest-c14adf54: 61738e753ac3718e
    argosy.dev/owned-by: ArgoCDInstance argocd/argocd
    argosy.dev/settings: '{"ArgoCDConfig/main":["policy.csv"]}'
data:
  policy.csv: |
    g, platform, role:admin
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-ssh-known-hosts-cm
  namespace: argocd
  uid: 645403a0-9b3c-4eb3-899b-6006bae6cea9
  resourceVersion: '727'
  creationTimestamp: '2026-12-29T02:38:16Z'
  labels: {app.kubernetes.io/name: argocd-ssh-known-hosts-cm, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations:
    argosy.dev/digest: ebf9c64c4e5ad926
    argosy.dev/digest-c14adf54: 2485ff61e876c0a4
    argosy.dev/owned-by: ArgoCDInstance argocd/argocd
    argosy.dev/settings: '{"ArgoCDInstance":["ssh_known_hosts"]}'
data:
  ssh_known_hosts: |
    [ssh.github.com]:443 ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBEmKSENjQEezOmxkZMy7opKgwFB9nkt5YRrYMjNuG5N87uRgg6CLrbo5wAdT/y6v0mKV0U2w0WZ2YB/++Tpockg=
    [ssh.github.com]:443 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl
    [ssh.github.com]:443 ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABgQCj7ndNxQowgcQnjshcLrqPEiiphnt+VTTvDP6mHBL9j1aNUkY4Ue1gvwnGLVlOhGeYrnZaMgRK6+PKCUXaDbC7qtbW8gIkhL7aGCsOr/C56SJMy/BCZfxd1nWzAOxSDPgVsmerOBYfNqltV9/hWCqBywINIR+5dIg6JTJ72pcEpEjcYgXkE2YEFXV1JHnsKgbLWNlhScqb2UmyRkQyytRLtL+38TGxkxCflmO+5Z8CSSNY7GidjMIZ7Q4zMjA2n1nGrlTDkzwDCsw+wqFPGQA179cnfGWOWRVruj16z6XyvxvjJwbz0wQZ75XK5tKSb7FNyeIEs4TT4jk+S4dhPeAUC5y+bDYirYgM4GC7uEnztnZyaVWQ7B381AK4Qdrwt51ZqExKbQpTUNn+EjqoTwvqNj4kqx5QUCI0ThS/YkOxJCXmPUWZbhjpCg56i+2aB6CmK2JGhn57K5mj0MNdBXA4/WnwH6XoPWJzK5Nyu2zB3nAZp+S5hpQs+p1vN1/wsjk=
    bitbucket.org ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBPIQmuzMBuKdWeF4+a2sjSSpBK0iqitSQ+5BM9KhpexuGt20JpTVM7u5BDZngncgrqDMbWdxMWWOGtZ9UgbqgZE=
    bitbucket.org ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIazEu89wgQZ4bqs3d63QSMzYVa0MuJ2e2gKTKqu+UUO
    bitbucket.org ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABgQDQeJzhupRu0u0cdegZIa8e86EG2qOCsIsD1Xw0xSeiPDlCr7kq97NLmMbpKTX6Esc30NuoqEEHCuc7yWtwp8dI76EEEB1VqY9QJq6vk+aySyboD5QF61I/1WeTwu+deCbgKMGbUijeXhtfbxSxm6JwGrXrhBdofTsbKRUsrN1WoNgUa8uqN1Vx6WAJw1JHPhglEGGHea6QICwJOAr/6mrui/oB7pkaWKHj3z7d1IC4KWLtY47elvjbaTlkN04Kc/5LFEirorGYVbt15kAUlqGM65pk6ZBxtaO3+30LVlORZkxOh+LKL/BvbZ/iRNhItLqNyieoQj/uh/7Iv4uyH/cV/0b4WDSd3DptigWq84lJubb9t/DnZlrJazxyDCulTmKdOR7vs9gMTo+uoIrPSb8ScTtvw65+odKAlBj59dhnVp9zd7QUojOpXlL62Aw56U4oO+FALuevvMjiWeavKhJqlR7i5n9srYcrNV7ttmDw7kf/97P5zauIhxcjX+xHv4M=
    github.com ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBEmKSENjQEezOmxkZMy7opKgwFB9nkt5YRrYMjNuG5N87uRgg6CLrbo5wAdT/y6v0mKV0U2w0WZ2YB/++Tpockg=
    github.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl
    github.com ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABgQCj7ndNxQowgcQnjshcLrqPEiiphnt+VTTvDP6mHBL9j1aNUkY4Ue1gvwnGLVlOhGeYrnZaMgRK6+PKCUXaDbC7qtbW8gIkhL7aGCsOr/C56SJMy/BCZfxd1nWzAOxSDPgVsmerOBYfNqltV9/hWCqBywINIR+5dIg6JTJ72pcEpEjcYgXkE2YEFXV1JHnsKgbLWNlhScqb2UmyRkQyytRLtL+38TGxkxCflmO+5Z8CSSNY7GidjMIZ7Q4zMjA2n1nGrlTDkzwDCsw+wqFPGQA179cnfGWOWRVruj16z6XyvxvjJwbz0wQZ75XK5tKSb7FNyeIEs4TT4jk+S4dhPeAUC5y+bDYirYgM4GC7uEnztnZyaVWQ7B381AK4Qdrwt51ZqExKbQpTUNn+EjqoTwvqNj4kqx5QUCI0ThS/YkOxJCXmPUWZbhjpCg56i+2aB6CmK2JGhn57K5mj0MNdBXA4/WnwH6XoPWJzK5Nyu2zB3nAZp+S5hpQs+p1vN1/wsjk=
    gitlab.com ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBFSMqzJeV9rUzU4kWitGjeR4PWSa29SPqJ1fVkhtj3Hw9xjLVXVYrU9QlYWrOLXBpQ6KWjbjTDTdDkoohFzgbEY=
    gitlab.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6tdG4SLp1Btn/nOeHHE5UOzRdf
    gitlab.com ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQCsj2bNKTBSpIYDEGk9KxsGh3mySTRgMtXL583qmBpzeQ+jqCMRgBqB98u3z++J1sKlXHWfM9dyhSevkMwSbhoR8XIq/U0tCNyokEi/ueaBMCvbcTHhO7FcwzY92WK4Yt0aGROY5qX2UKSeOvuP4D6TPqKF1onrSzH9bx9XUf2lEdWT/ia1NEKjunUqu1xOB/StKDHMoX4/OKyIzuS0q/T1zOATthvasJFoPrAjkohTyaDUz2LN5JoH839hViyEG82yB+MjcFV5MU3N1l1QL3cVUCh93xSaua1N85qivl+siMkPGbO5xR/En4iEY6K2XPASUEMaieWVNTRCtJ4S8H+9
    ssh.dev.azure.com ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQC7Hr1oTWqNqOlzGJOfGJ4NakVyIzf1rXYd4d7wo6jBlkLvCA4odBlL0mDUyZ0/QUfTTqeu+tm22gOsv+VrVTMk6vwRU75gY/y9ut5Mb3bR5BV58dKXyq9A9UeB5Cakehn5Zgm6x1mKoVyf+FFn26iYqXJRgzIZZcZ5V6hrE0Qg39kZm4az48o0AUbf6Sp4SLdvnuMa2sVNwHBboS7EJkm57XQPVU3/QpyNLHbWDdzwtrlS+ez30S3AdYhLKEOxAG8weOnyrtLJAUen9mTkol8oII1edf7mWWbWVf0nBmly21+nZcmCTISQBtdcyPaEno7fFQMDD26/s0lfKob4Kw8H
    vs-ssh.visualstudio.com ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQC7Hr1oTWqNqOlzGJOfGJ4NakVyIzf1rXYd4d7wo6jBlkLvCA4odBlL0mDUyZ0/QUfTTqeu+tm22gOsv+VrVTMk6vwRU75gY/y9ut5Mb3bR5BV58dKXyq9A9UeB5Cakehn5Zgm6x1mKoVyf+FFn26iYqXJRgzIZZcZ5V6hrE0Qg39kZm4az48o0AUbf6Sp4SLdvnuMa2sVNwHBboS7EJkm57XQPVU3/QpyNLHbWDdzwtrlS+ez30S3AdYhLKEOxAG8weOnyrtLJAUen9mTkol8oII1edf7mWWbWVf0nBmly21+nZcmCTISQBtdcyPaEno7fFQMDD26/s0lfKob4Kw8H
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-tls-certs-cm
  namespace: argocd
  uid: a818e727-319c-44ef-a070-a1eeb46e58c2
  resourceVersion: '716'
  creationTimestamp: '2026-12-29T02:38:16Z'
  labels: {app.kubernetes.io/name: argocd-tls-certs-cm, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: ef933847bace4cf6, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-gpg-keys-cm
  namespace: argocd
  uid: c966d5ed-f80c-4299-96da-15e8c2b08d4d
  resourceVersion: '718'
  creationTimestamp: '2026-12-29T02:38:16Z'
  labels: {app.kubernetes.io/name: argocd-gpg-keys-cm, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 0e5dee657c688972, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
---
apiVersion: v1
kind: Secret
metadata:
  name: argocd-secret
  namespace: argocd
  uid: 0b1f41ae-9cf7-43a7-9ebe-1524f02aea0f
  resourceVersion: '940'
  creationTimestamp: '2026-12-29T02:38:15Z'
  labels: {app.kubernetes.io/name: argocd-secret, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 7e3f78a6e2cf6d30, argosy.dev/owned-by: ArgoCDInstance argocd/argocd, argosy.dev/retain: 'true'}
type: Opaque
stringData: {admin.password: made-up, admin.passwordMtime: '2026-12-29T02:38:21Z', server.secretkey: made-up, tls.crt: made-up, tls.key: made-up}
---
apiVersion: v1
kind: Secret
metadata:
  name: argocd-redis
  namespace: argocd
  uid: 073e1116-ee0e-4ddd-8c4b-bdfab3410dff
  resourceVersion: '731'
  creationTimestamp: '2026-12-29T02:38:15Z'
  labels: {app.kubernetes.io/name: argocd-redis, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 392468776fba5d19, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
type: Opaque
stringData: {auth: made-up}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: plugin-templates-7ff25816
  namespace: argocd
  uid: 62cec84c-55e9-4c55-a7b9-382eb065fba5
  resourceVersion: '839'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {argosy.dev/owner: c96ee9597d4a1602c1020711cbb227a8}
  annotations: {argosy.dev/digest: 700988b9bb92fcf6, argosy.dev/owned-by: ConfigManagementPlugin argocd/templates}
data:
  plugin.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ConfigManagementPlugin
    metadata:
      name: templates
    spec:
      discover:
        fileName: '*.tmpl'
      generate:
        command:
        - sh
        - -c
        - cat *.tmpl
---
apiVersion: v1
kind: Secret
metadata:
  name: repository-https-127-0-0-1-1-private-80644763
  namespace: argocd
  uid: f8f04f6e-5d72-4eb9-b849-f77bbf939862
  resourceVersion: '702'
  creationTimestamp: '2026-12-29T02:38:16Z'
  labels: {argocd.argoproj.io/secret-type: repository, argosy.dev/owner: 7bd6b1628fec109da4d5b33744786119}
  annotations: {argosy.dev/digest: 78e28122b0c74f73, argosy.dev/owned-by: Repository argocd/private}
type: Opaque
stringData: {password: made-up, type: git, url: 'https://127.0.0.1:1/private.git', username: deploy}
---
apiVersion: v1
kind: Secret
metadata:
  name: repo-creds-https-127-0-0-1-1-teams-e5ba3549
  namespace: argocd
  uid: baad5fd8-aa79-427a-bc9b-cd5842648234
  resourceVersion: '708'
  creationTimestamp: '2026-12-29T02:38:16Z'
  labels: {argocd.argoproj.io/secret-type: repo-creds, argosy.dev/owner: b6d5a4a3028b8cdf4a4f2ae1fd064532}
  annotations: {argosy.dev/digest: 1cd53a49281a6fd6, argosy.dev/owned-by: RepositoryCredentials argocd/teams}
type: Opaque
stringData: {password: made-up, type: git, url: 'https://127.0.0.1:1/teams/', username: deploy}
---
apiVersion: v1
kind: Secret
metadata: {name: argocd-initial-admin-secret, namespace: argocd, uid: 00213239-90a1-4463-bdeb-267d3b2dee44, resourceVersion: '922', creationTimestamp: '2026-12-29T02:38:22Z'}
type: Opaque
stringData: {password: made-up}
---
apiVersion: v1
kind: Secret
metadata: {name: git, namespace: argocd, uid: 623148e2-28fd-4444-a8c2-4588bd073908, resourceVersion: '697', creationTimestamp: '2026-12-29T02:38:15Z'}
type: Opaque
stringData: {token: made-up}
