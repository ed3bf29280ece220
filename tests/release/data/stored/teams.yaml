apiVersion: argosy.dev/v1
kind: Blueprint
metadata: {creationTimestamp: '2026-12-29T02:38:16Z', finalizers: [argosy.dev/teardown], generation: 1, name: owner-card, resourceVersion: '752', uid: 5cbf198f-cbb0-4b86-8dcb-9082b6449979}
spec:
  extends: XNamespace
  maxRemovals: 20
  resources: [{template: {apiVersion: v1, data: {team: '${spec.owner.team}'}, kind: ConfigMap, metadata: {name: owner, namespace: '${metadata.name}'}}}]
status:
  activeRevision: 71cae6ee5b
  activeSpec: '{"extends":"XNamespace","maxRemovals":20,"resources":[{"forEach":{},"template":{"apiVersion":"v1","data":{"team":"${spec.owner.team}"},"kind":"ConfigMap","metadata":{"name":"owner","namespace":"${metadata.name}"}}}]}'
  conditions: [{lastTransitionTime: '2026-12-29T02:38:17Z', message: Extends XNamespace, observedGeneration: 1, reason: Reconciled, status: 'True', type: Ready}]
  inventory: []
  observedGeneration: 1
  revision: 71cae6ee5b
  target: XNamespace
---
apiVersion: argosy.dev/v1
kind: Platform
metadata: {creationTimestamp: '2026-12-29T02:38:14Z', finalizers: [argosy.dev/teardown], generation: 1, name: default, resourceVersion: '694', uid: ad4bd859-8037-45e6-a27a-5aac481a730c}
spec:
  instances: {clusterScopedNamespaces: [argocd], defaultVersion: v3.4.3, minVersion: v2.12.0}
  outbound: {}
  tenancy:
    containerDefaults: {cpu: 50m, memory: 64Mi}
    defaultSize: small
    deniedAnnotations: [openshift.io/sa.scc.*, '*/node-selector']
    deniedGroups: ['system:*']
    deniedKinds: [{group: '', kind: ResourceQuota}, {group: '', kind: LimitRange}, {group: rbac.authorization.k8s.io, kind: '*'}, {group: argosy.dev, kind: '*'}]
    deniedLabels: [pod-security.kubernetes.io/*, argocd.argoproj.io/*, argosy.dev/*, openshift.io/run-level]
    instanceNamespace: argocd
    maxStorage: 1Ti
    privilegedApps: [{name: app-of-apps}]
    roles:
      admin: {applicationActions: [get, sync, action/*, update/*, delete/*], clusterRole: admin}
      edit: {applicationActions: [get, sync, action/*], clusterRole: edit}
      view: {applicationActions: [get], clusterRole: view}
    sizes: {large: {cpu: '32', memory: 64Gi, pods: 300}, medium: {cpu: '8', memory: 16Gi, pods: 100}, small: {cpu: '2', memory: 4Gi, pods: 30}}
    sourceRepos: ['*']
status:
  conditions: [{lastTransitionTime: '2026-12-29T02:38:15Z', message: These rules are in force, observedGeneration: 1, reason: Reconciled, status: 'True', type: Ready}]
  inventory: []
  observedGeneration: 1
---
apiVersion: argosy.dev/v1
kind: XArgoApp
metadata: {creationTimestamp: '2026-12-29T02:38:17Z', finalizers: [argosy.dev/teardown], generation: 1, name: shop, resourceVersion: '979', uid: af15c253-48fa-4f87-adab-a23bc5385bdd}
spec:
  deletionPolicy: Retain
  destination: {}
  roles: {payments-dev: edit}
  source: {path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  syncPolicy: {automated: {allowEmpty: false, enabled: true, prune: true, selfHeal: true}}
status:
  conditions: [{lastTransitionTime: '2026-12-29T02:38:27Z', message: Synced and Healthy, observedGeneration: 1, reason: Reconciled, status: 'True', type: Ready}]
  destination: shop
  health: Healthy
  inventory:
  - {apiVersion: argoproj.io/v1alpha1, kind: AppProject, name: shop, namespace: argocd}
  - {apiVersion: argoproj.io/v1alpha1, kind: Application, name: shop, namespace: argocd}
  observedGeneration: 1
  revision: 48b1bf93c9a398800e738214a954efc87938f7e2
  sync: Synced
---
apiVersion: argosy.dev/v1
kind: XNamespace
metadata: {creationTimestamp: '2026-12-29T02:38:16Z', finalizers: [argosy.dev/teardown], generation: 1, name: shop, resourceVersion: '775', uid: 0edadf5a-eeb4-4815-8f52-9cb651750979}
spec: {deletionPolicy: Retain, owner: {email: payments@example.com, team: payments}, roles: {payments-dev: edit}}
status:
  conditions: [{lastTransitionTime: '2026-12-29T02:38:17Z', message: The namespace is ready for payments, observedGeneration: 1, reason: Reconciled, status: 'True', type: Ready}]
  inventory:
  - {apiVersion: v1, kind: Namespace, name: shop}
  - {apiVersion: v1, kind: LimitRange, name: argosy, namespace: shop}
  - {apiVersion: v1, kind: ResourceQuota, name: argosy, namespace: shop}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, name: argosy, namespace: shop}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: argosy-edit, namespace: shop}
  - {apiVersion: v1, kind: ConfigMap, name: owner, namespace: shop}
  observedGeneration: 1
  size: small
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  annotations: {argosy.dev/digest: 74f835da5a823b56, argosy.dev/owned-by: XArgoApp shop}
  creationTimestamp: '2026-12-29T02:38:17Z'
  generation: 1
  labels: {argosy.dev/owner: a05905ffdec1f63481aef6a4aa426359}
  name: shop
  namespace: argocd
  resourceVersion: '756'
  uid: 1852c1b3-3067-415a-a69b-4d936cd714d1
spec:
  clusterResourceWhitelist: []
  description: Holds the XArgoApp shop and nothing else
  destinations: [{namespace: shop, server: 'https://kubernetes.default.svc'}]
  namespaceResourceBlacklist: [{group: '', kind: ResourceQuota}, {group: '', kind: LimitRange}, {group: rbac.authorization.k8s.io, kind: '*'}, {group: argosy.dev, kind: '*'}]
  namespaceResourceWhitelist: [{group: '*', kind: '*'}]
  roles:
  - groups: [payments-dev]
    name: edit
    policies:
    - p, proj:shop:edit, applications, get, shop/shop, allow
    - p, proj:shop:edit, applications, sync, shop/shop, allow
    - p, proj:shop:edit, applications, action/*, shop/shop, allow
    - p, proj:shop:edit, logs, get, shop/shop, allow
  sourceRepos: ['git://127.0.0.1:28549/chart']
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/digest: 6a738ca7ec4985ec, argosy.dev/owned-by: XArgoApp shop, argosy.dev/project-digest: c1f6b03da0a142ac}
  creationTimestamp: '2026-12-29T02:38:17Z'
  generation: 8
  labels: {argosy.dev/owner: a05905ffdec1f63481aef6a4aa426359}
  name: shop
  namespace: argocd
  resourceVersion: '978'
  uid: ba74278f-3dfa-48a6-bf31-06b32c9baa9a
spec:
  destination: {namespace: shop, server: 'https://kubernetes.default.svc'}
  project: shop
  source: {path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  syncPolicy: {automated: {prune: true, selfHeal: true}}
status:
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:38:27Z', status: Healthy}
  history:
  - deployStartedAt: '2026-12-29T02:38:26Z'
    deployedAt: '2026-12-29T02:38:27Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  operationState:
    finishedAt: '2026-12-29T02:38:27Z'
    message: successfully synced (all tasks run)
    operation:
      initiatedBy: {automated: true}
      retry: {limit: 5}
      sync: {prune: true, revision: 48b1bf93c9a398800e738214a954efc87938f7e2, source: {path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}}
    phase: Succeeded
    startedAt: '2026-12-29T02:38:26Z'
    syncResult:
      resources: [{group: '', hookPhase: Running, kind: ConfigMap, message: configmap/version created, name: version, namespace: shop, status: Synced, syncPhase: Sync, version: v1}]
      revision: 48b1bf93c9a398800e738214a954efc87938f7e2
      source: {path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  reconciledAt: '2026-12-29T02:38:27Z'
  resources: [{kind: ConfigMap, name: version, namespace: shop, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo: {destination: {namespace: shop, server: 'https://kubernetes.default.svc'}, source: {path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    status: Synced
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  uid: 99dd5f4e-ec5b-4605-b3b1-941058ec62cb
  resourceVersion: '749'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {argosy.dev/owner: 65200efae238ce632b21e6c5a3b40bd7, argosy.dev/team: payments, kubernetes.io/metadata.name: shop}
  annotations: {argosy.dev/digest: eb75be48b3704fcc, argosy.dev/email: payments@example.com, argosy.dev/owned-by: XNamespace shop, argosy.dev/retain: 'true', argosy.dev/team: payments}
spec: {finalizers: [kubernetes]}
status: {phase: Active}
---
apiVersion: v1
kind: LimitRange
metadata:
  name: argosy
  namespace: shop
  uid: 7288b4f9-8bdb-4468-9b3c-4c9adfa67aa1
  resourceVersion: '757'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {argosy.dev/owner: 65200efae238ce632b21e6c5a3b40bd7}
  annotations: {argosy.dev/digest: b2de2ce1db6a699e, argosy.dev/owned-by: XNamespace shop, argosy.dev/retain: 'true'}
spec: {limits: [{type: Container, defaultRequest: {cpu: 50m, memory: 64Mi}}]}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: argosy
  namespace: shop
  uid: b0d1bb51-3869-4a08-ac48-0f51d6fb2823
  resourceVersion: '761'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {argosy.dev/owner: 65200efae238ce632b21e6c5a3b40bd7}
  annotations: {argosy.dev/digest: 2d189249330a7fa8, argosy.dev/owned-by: XNamespace shop, argosy.dev/retain: 'true'}
spec: {hard: {pods: '30', requests.cpu: '2', requests.memory: 4Gi, requests.storage: 1Ti}}
status: {hard: {pods: '30', requests.cpu: '2', requests.memory: 4Gi, requests.storage: 1Ti}, used: {pods: '0', requests.cpu: '0', requests.memory: '0', requests.storage: '0'}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argosy
  namespace: shop
  uid: f60d6951-80d7-4064-b9c5-c1e1005e8597
  resourceVersion: '765'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {argosy.dev/owner: 65200efae238ce632b21e6c5a3b40bd7}
  annotations: {argosy.dev/digest: 134c27900acc8bf5, argosy.dev/owned-by: XNamespace shop, argosy.dev/retain: 'true'}
spec: {podSelector: {}, ingress: [{from: [{podSelector: {}}]}], policyTypes: [Ingress]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argosy-edit
  namespace: shop
  uid: 5fd78487-2703-4231-8d6f-8789c58bd9cf
  resourceVersion: '766'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {argosy.dev/owner: 65200efae238ce632b21e6c5a3b40bd7}
  annotations: {argosy.dev/digest: e0413dd555be3c9f, argosy.dev/owned-by: XNamespace shop}
subjects: [{kind: Group, apiGroup: rbac.authorization.k8s.io, name: payments-dev}]
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: owner
  namespace: shop
  uid: 7467fefd-9d65-4348-99d1-0b33bc940a66
  resourceVersion: '771'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {argosy.dev/blueprint: owner-card, argosy.dev/owner: 65200efae238ce632b21e6c5a3b40bd7}
  annotations: {argosy.dev/digest: 15c9885266451474, argosy.dev/owned-by: XNamespace shop}
data: {team: payments}
