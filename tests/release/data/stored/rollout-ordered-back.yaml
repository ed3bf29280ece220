apiVersion: argosy.dev/v1
kind: FleetComponent
metadata:
  annotations: {argosy.dev/orders: '{"revision":"2-1f7dad66","rollback":true}'}
  creationTimestamp: '2026-12-29T02:38:29Z'
  finalizers: [argosy.dev/teardown]
  generation: 2
  name: ordered-back
  namespace: argocd
  resourceVersion: '1813'
  uid: ae6e75e2-9a46-47dc-ab1b-f444b1002f75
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
    waves: [{approval: Automatic, clusters: {matchLabels: {ring: canary}}, name: first}, {approval: Automatic, clusters: {}, name: rest}]
  source: {repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0, values: {cluster: '${cluster.name}'}}
  syncPolicy: {automated: {allowEmpty: false, enabled: true, prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 3m}, limit: 1}}
status:
  clusters: 2
  conditions:
  - lastTransitionTime: '2026-12-29T02:39:30Z'
    message: revision 2-1f7dad66 was rolled back to 1-7783c9d2; change the component, or run `argosy fleet retry ordered-back`
    observedGeneration: 2
    reason: RolledBack
    status: 'False'
    type: Ready
  - lastTransitionTime: '2026-12-29T02:39:30Z'
    message: revision 2-1f7dad66 was rolled back to 1-7783c9d2; change the component, or run `argosy fleet retry ordered-back`
    observedGeneration: 2
    reason: RolledBack
    status: 'True'
    type: Stalled
  healthy: 0
  inventory: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: ordered-back, namespace: argocd}]
  observedGeneration: 2
  phase: RolledBack
  previousRevision: 1-7783c9d2
  revision: 2-1f7dad66
  version: 1.1.0
  waves: [{clusters: 1, healthy: 0, name: first, passed: true}, {clusters: 1, healthy: 0, name: rest, passed: true}]
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  annotations:
    argosy.dev/digest: 7e773a48617ff1ff
    argosy.dev/owned-by: FleetComponent argocd/ordered-back
    argosy.dev/rollout: '{"course":{"complete":true,"orderedBack":true,"orders":{"revision":"2-1f7dad66","rollback":true},"passed":["first","rest"],"revision":"2-1f7dad66","rolledBack":true},"format":1,"previous":"1-7783c9d2","progressAt":"2026-12-29T02:39:32Z"}'
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 8
  labels: {argosy.dev/component: ordered-back, argosy.dev/owner: 77902081ef69dcfb4e5a2f0adbfff4bb}
  name: ordered-back
  namespace: argocd
  resourceVersion: '1812'
  uid: 20dd4e80-00cf-43d2-a5f2-cf5594dafe4d
spec:
  generators:
  - merge:
      generators:
      - list:
          elements: []
          elementsYaml: |
            [
            {"application":"ordered-back-canary-e261ec8a","cluster":"canary","facts":{"name":"canary"},"label":"canary","revision":"1-7783c9d2","server":"https://127.0.0.1:30494","since":"2026-12-29T02:39:30Z","variant":"075dab9b9e69","wave":"first"},
            {"application":"ordered-back-main-b3e873f4","cluster":"main","facts":{"name":"main"},"label":"main","overrides":[0],"revision":"1-7783c9d2","server":"https://127.0.0.1:28990","since":"2026-12-29T02:39:30Z","variant":"bf579030c619","wave":"rest"}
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
    metadata: {annotations: {argosy.dev/assignment: '{{.variant}}@{{default "" .since}}'}, labels: {argosy.dev/cluster: '{{.label}}', argosy.dev/component: ordered-back}, name: '{{.application}}'}
    spec: {destination: {server: '{{.server}}'}, project: default}
  templatePatch: '{"spec":{"destination":{"namespace":"ordered-back"},"source":{"helm":{"valuesObject":{"cluster":"{{index .facts "name" | toRawJson | trimPrefix "\"" | trimSuffix "\""}}"{{if eq .variant "bf579030c619"}},"replicas":4{{end}}}},"path":".","repoURL":"git://127.0.0.1:28549/chart","targetRevision":"1.0.0"},"syncPolicy":{"automated":{"prune":true,"selfHeal":true},"retry":{"backoff":{"duration":"1s","factor":2,"maxDuration":"180s"},"limit":1},"syncOptions":["CreateNamespace=true"]}}}'
status:
  conditions:
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'False', type: ErrorOccurred}
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: Successfully generated parameters for all Applications, reason: ParametersGenerated, status: 'True', type: ParametersGenerated}
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'True', type: ResourcesUpToDate}
  health: {message: All applications have been generated successfully, status: Healthy}
  resources:
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: ordered-back-canary-e261ec8a, namespace: argocd, status: Synced, version: v1alpha1}
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: ordered-back-main-b3e873f4, namespace: argocd, status: Synced, version: v1alpha1}
  resourcesCount: 2
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: '075dab9b9e69@2026-12-29T02:39:30Z', argosy.dev/refresh-requested: '2026-12-29T02:39:31Z'}
  creationTimestamp: '2026-12-29T02:38:30Z'
  generation: 27
  labels: {argosy.dev/cluster: canary, argosy.dev/component: ordered-back}
  name: ordered-back-canary-e261ec8a
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: ordered-back, uid: 20dd4e80-00cf-43d2-a5f2-cf5594dafe4d}]
  resourceVersion: '1807'
  uid: 068ba586-4210-48eb-91f4-c761146b5a08
spec:
  destination: {namespace: ordered-back, server: 'https://127.0.0.1:30494'}
  project: default
  source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  syncPolicy: {automated: {prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}, syncOptions: [CreateNamespace=true]}
status:
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:38:46Z', status: Healthy}
  history:
  - deployStartedAt: '2026-12-29T02:38:36Z'
    deployedAt: '2026-12-29T02:38:45Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  - deployStartedAt: '2026-12-29T02:39:11Z'
    deployedAt: '2026-12-29T02:39:16Z'
    id: 1
    initiatedBy: {automated: true}
    revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  - deployStartedAt: '2026-12-29T02:39:30Z'
    deployedAt: '2026-12-29T02:39:31Z'
    id: 2
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  operationState:
    finishedAt: '2026-12-29T02:39:31Z'
    message: successfully synced (all tasks run)
    operation:
      initiatedBy: {automated: true}
      retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}
      sync:
        prune: true
        revision: 48b1bf93c9a398800e738214a954efc87938f7e2
        source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
        syncOptions: [CreateNamespace=true]
    phase: Succeeded
    startedAt: '2026-12-29T02:39:30Z'
    syncResult:
      resources:
      - group: ''
        hookPhase: Running
        kind: ConfigMap
        message: configmap/version configured
        name: version
        namespace: ordered-back
        status: Synced
        syncPhase: Sync
        version: v1
      revision: 48b1bf93c9a398800e738214a954efc87938f7e2
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  reconciledAt: '2026-12-29T02:39:32Z'
  resources: [{kind: ConfigMap, name: version, namespace: ordered-back, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: ordered-back, server: 'https://127.0.0.1:30494'}
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    status: Synced
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: 'bf579030c619@2026-12-29T02:39:30Z', argosy.dev/refresh-requested: '2026-12-29T02:39:32Z'}
  creationTimestamp: '2026-12-29T02:38:48Z'
  generation: 26
  labels: {argosy.dev/cluster: main, argosy.dev/component: ordered-back}
  name: ordered-back-main-b3e873f4
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: ordered-back, uid: 20dd4e80-00cf-43d2-a5f2-cf5594dafe4d}]
  resourceVersion: '1811'
  uid: 7cc5ad7d-4d89-43ec-83bc-cb359cbad8f7
spec:
  destination: {namespace: ordered-back, server: 'https://127.0.0.1:28990'}
  project: default
  source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  syncPolicy: {automated: {prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}, syncOptions: [CreateNamespace=true]}
status:
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:39:02Z', status: Healthy}
  history:
  - deployStartedAt: '2026-12-29T02:38:53Z'
    deployedAt: '2026-12-29T02:39:02Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  - deployStartedAt: '2026-12-29T02:39:18Z'
    deployedAt: '2026-12-29T02:39:20Z'
    id: 1
    initiatedBy: {automated: true}
    revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
    source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  - deployStartedAt: '2026-12-29T02:39:31Z'
    deployedAt: '2026-12-29T02:39:32Z'
    id: 2
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  operationState:
    finishedAt: '2026-12-29T02:39:32Z'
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
    startedAt: '2026-12-29T02:39:31Z'
    syncResult:
      resources:
      - group: ''
        hookPhase: Running
        kind: ConfigMap
        message: configmap/version configured
        name: version
        namespace: ordered-back
        status: Synced
        syncPhase: Sync
        version: v1
      revision: 48b1bf93c9a398800e738214a954efc87938f7e2
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  reconciledAt: '2026-12-29T02:39:32Z'
  resources: [{kind: ConfigMap, name: version, namespace: ordered-back, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: ordered-back, server: 'https://127.0.0.1:28990'}
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    status: Synced
