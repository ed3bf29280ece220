apiVersion: argosy.dev/v1
kind: FleetComponent
metadata:
  creationTimestamp: '2026-12-29T02:38:29Z'
  finalizers: [argosy.dev/teardown]
  generation: 2
  name: halted
  namespace: argocd
  resourceVersion: '1744'
  uid: 3d2df691-d6d0-4bf1-a240-fefcdc7a0870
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
  source: {repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 2.0.0, values: {cluster: '${cluster.name}'}}
  syncPolicy: {automated: {allowEmpty: false, enabled: true, prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 3m}, limit: 1}}
status:
  clusters: 2
  conditions:
  - lastTransitionTime: '2026-12-29T02:39:08Z'
    message: 'revision 2-6e6963a4 failed on canary (SyncFailed: ConfigMap illegal: ConfigMap "illegal" is invalid: data[not a key]: Invalid value: "not a key": a valid config key must consist of alphanumeric characters, ''-'', ''_'' or ''.'' (e.g. ''key.name'',  or ''KEY_NAME'',  or ''key-name'', regex used for validation is ''[-._a-zA-Z0-9]+'')); change the component, or run `argosy fleet retry halted`, `argosy fleet rollback halted` or `argosy fleet skip halted CLUSTER`'
    observedGeneration: 2
    reason: Halted
    status: 'False'
    type: Ready
  - lastTransitionTime: '2026-12-29T02:39:26Z'
    message: 'revision 2-6e6963a4 failed on canary (SyncFailed: ConfigMap illegal: ConfigMap "illegal" is invalid: data[not a key]: Invalid value: "not a key": a valid config key must consist of alphanumeric characters, ''-'', ''_'' or ''.'' (e.g. ''key.name'',  or ''KEY_NAME'',  or ''key-name'', regex used for validation is ''[-._a-zA-Z0-9]+'')); change the component, or run `argosy fleet retry halted`, `argosy fleet rollback halted` or `argosy fleet skip halted CLUSTER`'
    observedGeneration: 2
    reason: Halted
    status: 'True'
    type: Stalled
  healthy: 0
  inventory: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: halted, namespace: argocd}]
  observedGeneration: 2
  phase: Halted
  previousRevision: 1-7783c9d2
  problems:
  - cause: 'SyncFailed: ConfigMap illegal: ConfigMap "illegal" is invalid: data[not a key]: Invalid value: "not a key": a valid config key must consist of alphanumeric characters, ''-'', ''_'' or ''.'' (e.g. ''key.name'',  or ''KEY_NAME'',  or ''key-name'', regex used for validation is ''[-._a-zA-Z0-9]+'')'
    cluster: canary
    state: Failed
  revision: 2-6e6963a4
  version: 2.0.0
  wave: first
  waves: [{clusters: 1, healthy: 0, name: first, passed: false}, {clusters: 1, healthy: 0, name: rest, passed: false}]
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  annotations:
    argosy.dev/digest: b8879b7943b87fdc
    argosy.dev/owned-by: FleetComponent argocd/halted
    argosy.dev/rollout: '{"course":{"failures":{"canary":"SyncFailed: ConfigMap illegal: ConfigMap \"illegal\" is invalid: data[not a key]: Invalid value: \"not a key\": a valid config key must consist of alphanumeric characters, ''-'', ''_'' or ''.'' (e.g. ''key.name'',  or ''KEY_NAME'',  or ''key-name'', regex used for validation is ''[-._a-zA-Z0-9]+'')"},"halted":true,"openWave":"first","orders":{"revision":"2-6e6963a4"},"revision":"2-6e6963a4"},"format":1,"previous":"1-7783c9d2","progressAt":"2026-12-29T02:39:26Z"}'
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 6
  labels: {argosy.dev/component: halted, argosy.dev/owner: c6b762dede2f843a5aa316194befe125}
  name: halted
  namespace: argocd
  resourceVersion: '1742'
  uid: b7692466-3c94-4298-b260-f23f839b8519
spec:
  generators:
  - merge:
      generators:
      - list:
          elements: []
          elementsYaml: |
            [
            {"application":"halted-canary-ff3c7d0d","cluster":"canary","facts":{"name":"canary"},"label":"canary","onTrial":true,"revision":"2-6e6963a4","server":"https://127.0.0.1:30494","since":"2026-12-29T02:39:07Z","step":"Failed","variant":"043e7ce35446","wave":"first"},
            {"application":"halted-main-e5e937b9","cluster":"main","facts":{"name":"main"},"label":"main","overrides":[0],"revision":"1-7783c9d2","server":"https://127.0.0.1:28990","since":"2026-12-29T02:38:46Z","variant":"94334c23564a","wave":"rest"}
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
    metadata: {annotations: {argosy.dev/assignment: '{{.variant}}@{{default "" .since}}'}, labels: {argosy.dev/cluster: '{{.label}}', argosy.dev/component: halted}, name: '{{.application}}'}
    spec: {destination: {server: '{{.server}}'}, project: default}
  templatePatch: '{"spec":{"destination":{"namespace":"halted"},"source":{"helm":{"valuesObject":{"cluster":"{{index .facts "name" | toRawJson | trimPrefix "\"" | trimSuffix "\""}}"{{if eq .variant "94334c23564a"}},"replicas":4{{end}}}},"path":".","repoURL":"git://127.0.0.1:28549/chart","targetRevision":{{if eq .variant "94334c23564a"}}"1.0.0"{{else}}"2.0.0"{{end}}},"syncPolicy":{"automated":{"prune":true,"selfHeal":true},"retry":{"backoff":{"duration":"1s","factor":2,"maxDuration":"180s"},"limit":1},"syncOptions":["CreateNamespace=true"]}}}'
status:
  conditions:
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'False', type: ErrorOccurred}
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: Successfully generated parameters for all Applications, reason: ParametersGenerated, status: 'True', type: ParametersGenerated}
  - {lastTransitionTime: '2026-12-29T02:38:30Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'True', type: ResourcesUpToDate}
  health: {message: All applications have been generated successfully, status: Healthy}
  resources:
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: halted-canary-ff3c7d0d, namespace: argocd, status: OutOfSync, version: v1alpha1}
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: halted-main-e5e937b9, namespace: argocd, status: Synced, version: v1alpha1}
  resourcesCount: 2
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: '043e7ce35446@2026-12-29T02:39:07Z', argosy.dev/refresh-requested: '2026-12-29T02:39:21Z'}
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 22
  labels: {argosy.dev/cluster: canary, argosy.dev/component: halted}
  name: halted-canary-ff3c7d0d
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: halted, uid: b7692466-3c94-4298-b260-f23f839b8519}]
  resourceVersion: '1737'
  uid: 5c63856a-1041-4d28-a302-f35639c91182
spec:
  destination: {namespace: halted, server: 'https://127.0.0.1:30494'}
  project: default
  source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 2.0.0}
  syncPolicy: {automated: {prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}, syncOptions: [CreateNamespace=true]}
status:
  conditions:
  - lastTransitionTime: '2026-12-29T02:39:22Z'
    message: 'Failed last sync attempt to [2367aaba4d8627b3363d538c28c1ece0b4b4ab4c]: one or more synchronization tasks completed unsuccessfully, reason: ConfigMap "illegal" is invalid: data[not a key]: Invalid value: "not a key": a valid config key must consist of alphanumeric characters, ''-'', ''_'' or ''.'' (e.g. ''key.name'',  or ''KEY_NAME'',  or ''key-name'', regex used for validation is ''[-._a-zA-Z0-9]+'') (retried 1 times).'
    type: SyncError
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:38:45Z', status: Healthy}
  history:
  - deployStartedAt: '2026-12-29T02:38:35Z'
    deployedAt: '2026-12-29T02:38:44Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  operationState:
    finishedAt: '2026-12-29T02:39:21Z'
    message: 'one or more synchronization tasks completed unsuccessfully, reason: ConfigMap "illegal" is invalid: data[not a key]: Invalid value: "not a key": a valid config key must consist of alphanumeric characters, ''-'', ''_'' or ''.'' (e.g. ''key.name'',  or ''KEY_NAME'',  or ''key-name'', regex used for validation is ''[-._a-zA-Z0-9]+'') (retried 1 times).'
    operation:
      initiatedBy: {automated: true}
      retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}
      sync:
        prune: true
        revision: 2367aaba4d8627b3363d538c28c1ece0b4b4ab4c
        source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 2.0.0}
        syncOptions: [CreateNamespace=true]
    phase: Failed
    retryCount: 1
    startedAt: '2026-12-29T02:39:11Z'
    syncResult:
      resources:
      - group: ''
        hookPhase: Failed
        kind: ConfigMap
        message: 'ConfigMap "illegal" is invalid: data[not a key]: Invalid value: "not a key": a valid config key must consist of alphanumeric characters, ''-'', ''_'' or ''.'' (e.g. ''key.name'',  or ''KEY_NAME'',  or ''key-name'', regex used for validation is ''[-._a-zA-Z0-9]+'')'
        name: illegal
        namespace: halted
        status: SyncFailed
        syncPhase: Sync
        version: v1
      - group: ''
        hookPhase: Succeeded
        kind: ConfigMap
        message: configmap/version unchanged
        name: version
        namespace: halted
        status: Synced
        syncPhase: Sync
        version: v1
      revision: 2367aaba4d8627b3363d538c28c1ece0b4b4ab4c
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 2.0.0}
  reconciledAt: '2026-12-29T02:39:22Z'
  resources:
  - {health: {status: Missing}, kind: ConfigMap, name: illegal, namespace: halted, status: OutOfSync, version: v1}
  - {kind: ConfigMap, name: version, namespace: halted, status: Synced, version: v1}
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: halted, server: 'https://127.0.0.1:30494'}
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 2.0.0}
    revision: 2367aaba4d8627b3363d538c28c1ece0b4b4ab4c
    status: OutOfSync
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: '94334c23564a@2026-12-29T02:38:46Z', argosy.dev/refresh-requested: '2026-12-29T02:39:01Z'}
  creationTimestamp: '2026-12-29T02:38:48Z'
  generation: 10
  labels: {argosy.dev/cluster: main, argosy.dev/component: halted}
  name: halted-main-e5e937b9
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: halted, uid: b7692466-3c94-4298-b260-f23f839b8519}]
  resourceVersion: '1421'
  uid: 82c78627-a837-43a5-95c8-25550961ee83
spec:
  destination: {namespace: halted, server: 'https://127.0.0.1:28990'}
  project: default
  source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  syncPolicy: {automated: {prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}, syncOptions: [CreateNamespace=true]}
status:
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:39:00Z', status: Healthy}
  history:
  - deployStartedAt: '2026-12-29T02:38:53Z'
    deployedAt: '2026-12-29T02:38:59Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  operationState:
    finishedAt: '2026-12-29T02:39:00Z'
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
      - {group: '', hookPhase: Running, kind: Namespace, message: namespace/halted created, name: halted, namespace: '', status: Synced, syncPhase: PreSync, version: v1}
      - {group: '', hookPhase: Running, kind: ConfigMap, message: configmap/version created, name: version, namespace: halted, status: Synced, syncPhase: Sync, version: v1}
      revision: 48b1bf93c9a398800e738214a954efc87938f7e2
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  reconciledAt: '2026-12-29T02:39:02Z'
  resources: [{kind: ConfigMap, name: version, namespace: halted, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: halted, server: 'https://127.0.0.1:28990'}
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    status: Synced
