apiVersion: argosy.dev/v1
kind: FleetComponent
metadata:
  creationTimestamp: '2026-12-29T02:38:29Z'
  finalizers: [argosy.dev/teardown]
  generation: 2
  name: rolled-back
  namespace: argocd
  resourceVersion: '1770'
  uid: 9b541876-5a16-47ac-8b91-60f6abf23892
spec:
  clusters: {}
  deletionPolicy: Retain
  destination: {}
  maxRemovals: 1
  overrides: [{clusters: {matchLabels: {ring: main}}, name: large, values: {replicas: 4}}]
  project: default
  rollout:
    maxFailures: 0
    onFailure: Rollback
    timeout: 2h
    waves: [{approval: Automatic, clusters: {matchLabels: {ring: canary}}, name: first}, {approval: Automatic, clusters: {}, name: rest}]
  source: {repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 2.0.0, values: {cluster: '${cluster.name}'}}
  syncPolicy: {automated: {allowEmpty: false, enabled: true, prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 3m}, limit: 1}}
status:
  clusters: 2
  conditions:
  - lastTransitionTime: '2026-12-29T02:39:08Z'
    message: 'revision 2-6e6963a4 failed on canary (SyncFailed: ConfigMap illegal: ConfigMap "illegal" is invalid: data[not a key]: Invalid value: "not a key": a valid config key must consist of alphanumeric characters, ''-'', ''_'' or ''.'' (e.g. ''key.name'',  or ''KEY_NAME'',  or ''key-name'', regex used for validation is ''[-._a-zA-Z0-9]+'')) and was rolled back to 1-7783c9d2; change the component, or run `argosy fleet retry rolled-back`'
    observedGeneration: 2
    reason: RolledBack
    status: 'False'
    type: Ready
  - lastTransitionTime: '2026-12-29T02:39:27Z'
    message: 'revision 2-6e6963a4 failed on canary (SyncFailed: ConfigMap illegal: ConfigMap "illegal" is invalid: data[not a key]: Invalid value: "not a key": a valid config key must consist of alphanumeric characters, ''-'', ''_'' or ''.'' (e.g. ''key.name'',  or ''KEY_NAME'',  or ''key-name'', regex used for validation is ''[-._a-zA-Z0-9]+'')) and was rolled back to 1-7783c9d2; change the component, or run `argosy fleet retry rolled-back`'
    observedGeneration: 2
    reason: RolledBack
    status: 'True'
    type: Stalled
  healthy: 0
  inventory: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: rolled-back, namespace: argocd}]
  observedGeneration: 2
  phase: RolledBack
  previousRevision: 1-7783c9d2
  problems:
  - cause: 'was rolled back after: SyncFailed: ConfigMap illegal: ConfigMap "illegal" is invalid: data[not a key]: Invalid value: "not a key": a valid config key must consist of alphanumeric characters, ''-'', ''_'' or ''.'' (e.g. ''key.name'',  or ''KEY_NAME'',  or ''key-name'', regex used for validation is ''[-._a-zA-Z0-9]+'')'
    cluster: canary
    state: Failed
  revision: 2-6e6963a4
  version: 2.0.0
  waves: [{clusters: 1, healthy: 0, name: first, passed: false}, {clusters: 1, healthy: 0, name: rest, passed: false}]
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  annotations:
    argosy.dev/digest: e033815bfe99c9d7
    argosy.dev/owned-by: FleetComponent argocd/rolled-back
    argosy.dev/rollout: '{"course":{"failures":{"canary":"SyncFailed: ConfigMap illegal: ConfigMap \"illegal\" is invalid: data[not a key]: Invalid value: \"not a key\": a valid config key must consist of alphanumeric characters, ''-'', ''_'' or ''.'' (e.g. ''key.name'',  or ''KEY_NAME'',  or ''key-name'', regex used for validation is ''[-._a-zA-Z0-9]+'')"},"halted":true,"openWave":"first","orders":{"revision":"2-6e6963a4"},"revision":"2-6e6963a4","rolledBack":true},"format":1,"previous":"1-7783c9d2","progressAt":"2026-12-29T02:39:28Z"}'
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 7
  labels: {argosy.dev/component: rolled-back, argosy.dev/owner: 02ec69c5b04037b7af131c39f8fdf9d9}
  name: rolled-back
  namespace: argocd
  resourceVersion: '1769'
  uid: fcbc8ded-28a0-4652-b7ea-66c7a486da34
spec:
  generators:
  - merge:
      generators:
      - list:
          elements: []
          elementsYaml: |
            [
            {"application":"rolled-back-canary-17dbaf88","cluster":"canary","facts":{"name":"canary"},"label":"canary","revision":"1-7783c9d2","server":"https://127.0.0.1:30494","since":"2026-12-29T02:39:27Z","variant":"541179656752","wave":"first"},
            {"application":"rolled-back-main-ea76def7","cluster":"main","facts":{"name":"main"},"label":"main","overrides":[0],"revision":"1-7783c9d2","server":"https://127.0.0.1:28990","since":"2026-12-29T02:38:47Z","variant":"9a9069461426","wave":"rest"}
            ]
      - {clusters: {selector: {matchExpressions: [{key: argosy.dev/leaving, operator: Exists}]}}}
      mergeKeys: [server]
    selector: {matchExpressions: [{key: variant, operator: Exists}, {key: nameNormalized, operator: DoesNotExist}]}
  - list:
      elements: []
      elementsYaml: |
        [
        {"content":"{\"destination\":{},\"overrides\":[{\"clusters\":{\"matchLabels\":{\"ring\":\"main\"}},\"name\":\"large\",\"values\":{\"replicas\":4}}],\"source\":{\"repoURL\":\"git://127.0.0.1:28549/chart\",\"targetRevision\":\"1.0.0\",\"values\":{\"cluster\":\"${cluster.name}\"}},\"syncPolicy\":{\"automated\":{},\"retry\":{\"backoff\":{\"duration\":\"1s\"},\"limit\":1}}}","revision":"1-7783c9d2"},
        {"content":"{\"destination\":{},\"overrides\":[{\"clusters\":{\"matchLabels\":{\"ring\":\"main\"}},\"name\":\"large\",\"values\":{\"replicas\":4}}],\"source\":{\"repoURL\":\"git://127.0.0.1:28549/chart\",\"targetRevision\":\"2.0.0\",\"values\":{\"cluster\":\"${cluster.name}\"}},\"syncPolicy\":{\"automated\":{},\"retry\":{\"backoff\":{\"duration\":\"1s\"},\"limit\":1}}}","revision":"2-6e6963a4"}
        ]
    selector: {matchExpressions: [{key: variant, operator: Exists}]}
  goTemplate: true
  preservedFields: {annotations: [argosy.dev/refresh-requested]}
  syncPolicy: {applicationsSync: create-update, preserveResourcesOnDeletion: true}
  template:
    metadata: {annotations: {argosy.dev/assignment: '{{.variant}}@{{default "" .since}}'}, labels: {argosy.dev/cluster: '{{.label}}', argosy.dev/component: rolled-back}, name: '{{.application}}'}
    spec: {destination: {server: '{{.server}}'}, project: default}
  templatePatch: '{"spec":{"destination":{"namespace":"rolled-back"},"source":{"helm":{"valuesObject":{"cluster":"{{index .facts "name" | toRawJson | trimPrefix "\"" | trimSuffix "\""}}"{{if eq .variant "9a9069461426"}},"replicas":4{{end}}}},"path":".","repoURL":"git://127.0.0.1:28549/chart","targetRevision":"1.0.0"},"syncPolicy":{"automated":{"prune":true,"selfHeal":true},"retry":{"backoff":{"duration":"1s","factor":2,"maxDuration":"180s"},"limit":1},"syncOptions":["CreateNamespace=true"]}}}'
status:
  conditions:
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'False', type: ErrorOccurred}
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: Successfully generated parameters for all Applications, reason: ParametersGenerated, status: 'True', type: ParametersGenerated}
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'True', type: ResourcesUpToDate}
  health: {message: All applications have been generated successfully, status: Healthy}
  resources:
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: rolled-back-canary-17dbaf88, namespace: argocd, status: Synced, version: v1alpha1}
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: rolled-back-main-ea76def7, namespace: argocd, status: Synced, version: v1alpha1}
  resourcesCount: 2
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: '541179656752@2026-12-29T02:39:27Z', argosy.dev/refresh-requested: '2026-12-29T02:39:22Z'}
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 30
  labels: {argosy.dev/cluster: canary, argosy.dev/component: rolled-back}
  name: rolled-back-canary-17dbaf88
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: rolled-back, uid: fcbc8ded-28a0-4652-b7ea-66c7a486da34}]
  resourceVersion: '1768'
  uid: 423b72d7-7675-4222-aa7b-62fd534f5868
spec:
  destination: {namespace: rolled-back, server: 'https://127.0.0.1:30494'}
  project: default
  source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  syncPolicy: {automated: {prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}, syncOptions: [CreateNamespace=true]}
status:
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:38:44Z', status: Healthy}
  history:
  - deployStartedAt: '2026-12-29T02:38:36Z'
    deployedAt: '2026-12-29T02:38:44Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  - deployStartedAt: '2026-12-29T02:39:27Z'
    deployedAt: '2026-12-29T02:39:27Z'
    id: 1
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  operationState:
    finishedAt: '2026-12-29T02:39:27Z'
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
    startedAt: '2026-12-29T02:39:27Z'
    syncResult:
      resources:
      - group: ''
        hookPhase: Running
        kind: ConfigMap
        message: configmap/version configured
        name: version
        namespace: rolled-back
        status: Synced
        syncPhase: Sync
        version: v1
      revision: 48b1bf93c9a398800e738214a954efc87938f7e2
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  reconciledAt: '2026-12-29T02:39:28Z'
  resources: [{kind: ConfigMap, name: version, namespace: rolled-back, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: rolled-back, server: 'https://127.0.0.1:30494'}
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    status: Synced
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: '9a9069461426@2026-12-29T02:38:47Z', argosy.dev/refresh-requested: '2026-12-29T02:39:04Z'}
  creationTimestamp: '2026-12-29T02:38:48Z'
  generation: 10
  labels: {argosy.dev/cluster: main, argosy.dev/component: rolled-back}
  name: rolled-back-main-ea76def7
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: rolled-back, uid: fcbc8ded-28a0-4652-b7ea-66c7a486da34}]
  resourceVersion: '1471'
  uid: 4950eef2-8de5-45ee-a746-716f216f93eb
spec:
  destination: {namespace: rolled-back, server: 'https://127.0.0.1:28990'}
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
      - group: ''
        hookPhase: Running
        kind: Namespace
        message: namespace/rolled-back created
        name: rolled-back
        namespace: ''
        status: Synced
        syncPhase: PreSync
        version: v1
      - group: ''
        hookPhase: Running
        kind: ConfigMap
        message: configmap/version created
        name: version
        namespace: rolled-back
        status: Synced
        syncPhase: Sync
        version: v1
      revision: 48b1bf93c9a398800e738214a954efc87938f7e2
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  reconciledAt: '2026-12-29T02:39:06Z'
  resources: [{kind: ConfigMap, name: version, namespace: rolled-back, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: rolled-back, server: 'https://127.0.0.1:28990'}
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    status: Synced
