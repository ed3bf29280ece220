apiVersion: argosy.dev/v1
kind: FleetComponent
metadata:
  creationTimestamp: '2026-12-29T02:38:29Z'
  finalizers: [argosy.dev/teardown]
  generation: 2
  name: approval
  namespace: argocd
  resourceVersion: '1663'
  uid: 095a4bec-1962-46a2-bab1-cc65549e5a01
spec:
  clusters: {}
  deletionPolicy: Retain
  destination: {}
  maxRemovals: 1
  overrides: [{clusters: {matchLabels: {ring: main}}, name: large, values: {replicas: 4}}]
  project: default
  rollout:
    maxFailures: 0
    onFailure: Halt
    timeout: 2h
    waves: [{approval: Automatic, clusters: {matchLabels: {ring: canary}}, name: first}, {approval: Manual, clusters: {}, name: rest}]
  source: {repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0, values: {cluster: '${cluster.name}'}}
  syncPolicy: {automated: {allowEmpty: false, enabled: true, prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 3m}, limit: 1}}
status:
  clusters: 2
  conditions:
  - lastTransitionTime: '2026-12-29T02:39:07Z'
    message: Wave rest waits for `argosy fleet approve approval`; 1 of 2 clusters are healthy at 1.1.0
    observedGeneration: 2
    reason: AwaitingApproval
    status: 'False'
    type: Ready
  - lastTransitionTime: '2026-12-29T02:39:07Z'
    message: Wave rest waits for `argosy fleet approve approval`; 1 of 2 clusters are healthy at 1.1.0
    observedGeneration: 2
    reason: AwaitingApproval
    status: 'True'
    type: Reconciling
  healthy: 1
  inventory: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: approval, namespace: argocd}]
  observedGeneration: 2
  phase: AwaitingApproval
  previousRevision: 1-7783c9d2
  revision: 2-1f7dad66
  version: 1.1.0
  wave: rest
  waves: [{clusters: 1, healthy: 1, name: first, passed: true}, {clusters: 1, healthy: 0, name: rest, passed: false}]
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  annotations:
    argosy.dev/digest: 2323084fa6e06f23
    argosy.dev/owned-by: FleetComponent argocd/approval
    argosy.dev/rollout: '{"course":{"awaitsApproval":true,"orders":{"revision":"2-1f7dad66"},"passed":["first"],"revision":"2-1f7dad66"},"format":1,"previous":"1-7783c9d2","progressAt":"2026-12-29T02:39:16Z","settled":{"first":"2-1f7dad66"}}'
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 5
  labels: {argosy.dev/component: approval, argosy.dev/owner: 15829421b00482bcc4d6aa3b031f4973}
  name: approval
  namespace: argocd
  resourceVersion: '1654'
  uid: e5c63b66-f44b-4bd2-8acd-81b694649461
spec:
  generators:
  - merge:
      generators:
      - list:
          elements: []
          elementsYaml: |
            [
            {"application":"approval-canary-f42c9302","cluster":"canary","facts":{"name":"canary"},"label":"canary","onTrial":true,"revision":"2-1f7dad66","server":"https://127.0.0.1:30494","since":"2026-12-29T02:39:07Z","variant":"0a9df0076f4d","wave":"first"},
            {"application":"approval-main-ac76a2e0","cluster":"main","facts":{"name":"main"},"label":"main","overrides":[0],"revision":"1-7783c9d2","server":"https://127.0.0.1:28990","since":"2026-12-29T02:38:48Z","variant":"727f25245e62","wave":"rest"}
            ]
      - {clusters: {selector: {matchExpressions: [{key: argosy.dev/leaving, operator: Exists}]}}}
      mergeKeys: [server]
    selector: {matchExpressions: [{key: variant, operator: Exists}, {key: nameNormalized, operator: DoesNotExist}]}
  - list:
      elements: []
      elementsYaml: |
        [
        {"content":"{\"destination\":{},\"overrides\":[{\"clusters\":{\"matchLabels\":{\"ring\":\"main\"}},\"name\":\"large\",\"values\":{\"replicas\":4}}],\"source\":{\"repoURL\":\"git://127.0.0.1:28549/chart\",\"targetRevision\":\"1.0.0\",\"values\":{\"cluster\":\"${cluster.name}\"}},\"syncPolicy\":{\"automated\":{},\"retry\":{\"backoff\":{\"duration\":\"1s\"},\"limit\":1}}}","revision":"1-7783c9d2"},
        {"content":"{\"destination\":{},\"overrides\":[{\"clusters\":{\"matchLabels\":{\"ring\":\"main\"}},\"name\":\"large\",\"values\":{\"replicas\":4}}],\"source\":{\"repoURL\":\"git://127.0.0.1:28549/chart\",\"targetRevision\":\"1.1.0\",\"values\":{\"cluster\":\"${cluster.name}\"}},\"syncPolicy\":{\"automated\":{},\"retry\":{\"backoff\":{\"duration\":\"1s\"},\"limit\":1}}}","revision":"2-1f7dad66"}
        ]
    selector: {matchExpressions: [{key: variant, operator: Exists}]}
  goTemplate: true
  preservedFields: {annotations: [argosy.dev/refresh-requested]}
  syncPolicy: {applicationsSync: create-update, preserveResourcesOnDeletion: true}
  template:
    metadata: {annotations: {argosy.dev/assignment: '{{.variant}}@{{default "" .since}}'}, labels: {argosy.dev/cluster: '{{.label}}', argosy.dev/component: approval}, name: '{{.application}}'}
    spec: {destination: {server: '{{.server}}'}, project: default}
  templatePatch: '{"spec":{"destination":{"namespace":"approval"},"source":{"helm":{"valuesObject":{"cluster":"{{index .facts "name" | toRawJson | trimPrefix "\"" | trimSuffix "\""}}"{{if eq .variant "727f25245e62"}},"replicas":4{{end}}}},"path":".","repoURL":"git://127.0.0.1:28549/chart","targetRevision":{{if eq .variant "727f25245e62"}}"1.0.0"{{else}}"1.1.0"{{end}}},"syncPolicy":{"automated":{"prune":true,"selfHeal":true},"retry":{"backoff":{"duration":"1s","factor":2,"maxDuration":"180s"},"limit":1},"syncOptions":["CreateNamespace=true"]}}}'
status:
  conditions:
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'False', type: ErrorOccurred}
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: Successfully generated parameters for all Applications, reason: ParametersGenerated, status: 'True', type: ParametersGenerated}
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'True', type: ResourcesUpToDate}
  health: {message: All applications have been generated successfully, status: Healthy}
  resources:
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: approval-canary-f42c9302, namespace: argocd, status: Synced, version: v1alpha1}
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: approval-main-ac76a2e0, namespace: argocd, status: Synced, version: v1alpha1}
  resourcesCount: 2
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: '0a9df0076f4d@2026-12-29T02:39:07Z', argosy.dev/refresh-requested: '2026-12-29T02:39:15Z'}
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 19
  labels: {argosy.dev/cluster: canary, argosy.dev/component: approval}
  name: approval-canary-f42c9302
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: approval, uid: e5c63b66-f44b-4bd2-8acd-81b694649461}]
  resourceVersion: '1823'
  uid: c827950d-016e-475a-81cd-682499f1901f
spec:
  destination: {namespace: approval, server: 'https://127.0.0.1:30494'}
  project: default
  source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  syncPolicy: {automated: {prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}, syncOptions: [CreateNamespace=true]}
status:
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:38:45Z', status: Healthy}
  history:
  - deployStartedAt: '2026-12-29T02:38:36Z'
    deployedAt: '2026-12-29T02:38:44Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  - deployStartedAt: '2026-12-29T02:39:09Z'
    deployedAt: '2026-12-29T02:39:15Z'
    id: 1
    initiatedBy: {automated: true}
    revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  operationState:
    finishedAt: '2026-12-29T02:39:15Z'
    message: successfully synced (all tasks run)
    operation:
      initiatedBy: {automated: true}
      retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}
      sync:
        prune: true
        revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
        source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
        syncOptions: [CreateNamespace=true]
    phase: Succeeded
    startedAt: '2026-12-29T02:39:09Z'
    syncResult:
      resources:
      - group: ''
        hookPhase: Running
        kind: ConfigMap
        message: configmap/version configured
        name: version
        namespace: approval
        status: Synced
        syncPhase: Sync
        version: v1
      revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  reconciledAt: '2026-12-29T02:39:33Z'
  resources: [{kind: ConfigMap, name: version, namespace: approval, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: approval, server: 'https://127.0.0.1:30494'}
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
    revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
    status: Synced
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: '727f25245e62@2026-12-29T02:38:48Z', argosy.dev/refresh-requested: '2026-12-29T02:39:04Z'}
  creationTimestamp: '2026-12-29T02:38:48Z'
  generation: 10
  labels: {argosy.dev/cluster: main, argosy.dev/component: approval}
  name: approval-main-ac76a2e0
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: approval, uid: e5c63b66-f44b-4bd2-8acd-81b694649461}]
  resourceVersion: '1465'
  uid: 19b0671c-b4be-4320-8206-6693cb78f8a2
spec:
  destination: {namespace: approval, server: 'https://127.0.0.1:28990'}
  project: default
  source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  syncPolicy: {automated: {prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}, syncOptions: [CreateNamespace=true]}
status:
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:39:03Z', status: Healthy}
  history:
  - deployStartedAt: '2026-12-29T02:38:53Z'
    deployedAt: '2026-12-29T02:39:02Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  operationState:
    finishedAt: '2026-12-29T02:39:03Z'
    message: successfully synced (all tasks run)
    operation:
      initiatedBy: {automated: true}
      retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}
      sync:
        prune: true
        revision: 48b1bf93c9a398800e738214a954efc87938f7e2
        source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
        syncOptions: [CreateNamespace=true]
    phase: Succeeded
    startedAt: '2026-12-29T02:38:53Z'
    syncResult:
      resources:
      - {group: '', hookPhase: Running, kind: Namespace, message: namespace/approval created, name: approval, namespace: '', status: Synced, syncPhase: PreSync, version: v1}
      - {group: '', hookPhase: Running, kind: ConfigMap, message: configmap/version created, name: version, namespace: approval, status: Synced, syncPhase: Sync, version: v1}
      revision: 48b1bf93c9a398800e738214a954efc87938f7e2
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  reconciledAt: '2026-12-29T02:39:05Z'
  resources: [{kind: ConfigMap, name: version, namespace: approval, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: approval, server: 'https://127.0.0.1:28990'}
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    status: Synced
