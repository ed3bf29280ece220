apiVersion: argosy.dev/v1
kind: FleetComponent
metadata:
  creationTimestamp: '2026-12-29T02:38:29Z'
  finalizers: [argosy.dev/teardown]
  generation: 2
  name: soaking
  namespace: argocd
  resourceVersion: '1631'
  uid: d0088d9a-b795-4344-9fda-ca203645d254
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
    waves: [{approval: Automatic, clusters: {matchLabels: {ring: canary}}, name: first, soak: 1h}, {approval: Automatic, clusters: {}, name: rest}]
  source: {repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0, values: {cluster: '${cluster.name}'}}
  syncPolicy: {automated: {allowEmpty: false, enabled: true, prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 3m}, limit: 1}}
status:
  clusters: 2
  conditions:
  - lastTransitionTime: '2026-12-29T02:39:07Z'
    message: Wave first soaks until 2026-12-29T03:39:16Z; 1 of 2 clusters are healthy at 1.1.0
    observedGeneration: 2
    reason: Soaking
    status: 'False'
    type: Ready
  - lastTransitionTime: '2026-12-29T02:39:07Z'
    message: Wave first soaks until 2026-12-29T03:39:16Z; 1 of 2 clusters are healthy at 1.1.0
    observedGeneration: 2
    reason: Soaking
    status: 'True'
    type: Reconciling
  healthy: 1
  inventory: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: soaking, namespace: argocd}]
  observedGeneration: 2
  phase: Soaking
  previousRevision: 1-7783c9d2
  revision: 2-1f7dad66
  version: 1.1.0
  wave: first
  waves: [{clusters: 1, healthy: 1, name: first, passed: false}, {clusters: 1, healthy: 0, name: rest, passed: false}]
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  annotations:
    argosy.dev/digest: a89a0d03de111e15
    argosy.dev/owned-by: FleetComponent argocd/soaking
    argosy.dev/rollout: '{"course":{"openWave":"first","orders":{"revision":"2-1f7dad66"},"revision":"2-1f7dad66","soakingSince":"2026-12-29T02:39:16Z"},"format":1,"previous":"1-7783c9d2","progressAt":"2026-12-29T02:39:15Z"}'
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 5
  labels: {argosy.dev/component: soaking, argosy.dev/owner: 750d3534aa4ab37beb940497df5aef2e}
  name: soaking
  namespace: argocd
  resourceVersion: '1632'
  uid: 33e29528-8502-4c4c-ad14-547120a2704b
spec:
  generators:
  - merge:
      generators:
      - list:
          elements: []
          elementsYaml: |
            [
            {"application":"soaking-canary-c12fc64a","cluster":"canary","facts":{"name":"canary"},"label":"canary","onTrial":true,"revision":"2-1f7dad66","server":"https://127.0.0.1:30494","since":"2026-12-29T02:39:07Z","variant":"cb726716936f","wave":"first"},
            {"application":"soaking-main-5f448986","cluster":"main","facts":{"name":"main"},"label":"main","overrides":[0],"revision":"1-7783c9d2","server":"https://127.0.0.1:28990","since":"2026-12-29T02:38:48Z","variant":"4a2e66f65bcd","wave":"rest"}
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
    metadata: {annotations: {argosy.dev/assignment: '{{.variant}}@{{default "" .since}}'}, labels: {argosy.dev/cluster: '{{.label}}', argosy.dev/component: soaking}, name: '{{.application}}'}
    spec: {destination: {server: '{{.server}}'}, project: default}
  templatePatch: '{"spec":{"destination":{"namespace":"soaking"},"source":{"helm":{"valuesObject":{"cluster":"{{index .facts "name" | toRawJson | trimPrefix "\"" | trimSuffix "\""}}"{{if eq .variant "4a2e66f65bcd"}},"replicas":4{{end}}}},"path":".","repoURL":"git://127.0.0.1:28549/chart","targetRevision":{{if eq .variant "4a2e66f65bcd"}}"1.0.0"{{else}}"1.1.0"{{end}}},"syncPolicy":{"automated":{"prune":true,"selfHeal":true},"retry":{"backoff":{"duration":"1s","factor":2,"maxDuration":"180s"},"limit":1},"syncOptions":["CreateNamespace=true"]}}}'
status:
  conditions:
  - {lastTransitionTime: '2026-12-29T02:38:29Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'False', type: ErrorOccurred}
  - {lastTransitionTime: '2026-12-29T02:38:29Z', message: Successfully generated parameters for all Applications, reason: ParametersGenerated, status: 'True', type: ParametersGenerated}
  - {lastTransitionTime: '2026-12-29T02:38:29Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'True', type: ResourcesUpToDate}
  health: {message: All applications have been generated successfully, status: Healthy}
  resources:
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: soaking-canary-c12fc64a, namespace: argocd, status: Synced, version: v1alpha1}
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: soaking-main-5f448986, namespace: argocd, status: Synced, version: v1alpha1}
  resourcesCount: 2
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: 'cb726716936f@2026-12-29T02:39:07Z', argosy.dev/refresh-requested: '2026-12-29T02:39:14Z'}
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 18
  labels: {argosy.dev/cluster: canary, argosy.dev/component: soaking}
  name: soaking-canary-c12fc64a
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: soaking, uid: 33e29528-8502-4c4c-ad14-547120a2704b}]
  resourceVersion: '1622'
  uid: 27ac007c-8757-490b-91ca-ded4caa6eab6
spec:
  destination: {namespace: soaking, server: 'https://127.0.0.1:30494'}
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
    deployedAt: '2026-12-29T02:39:14Z'
    id: 1
    initiatedBy: {automated: true}
    revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  operationState:
    finishedAt: '2026-12-29T02:39:14Z'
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
        namespace: soaking
        status: Synced
        syncPhase: Sync
        version: v1
      revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  reconciledAt: '2026-12-29T02:39:15Z'
  resources: [{kind: ConfigMap, name: version, namespace: soaking, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: soaking, server: 'https://127.0.0.1:30494'}
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
    revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
    status: Synced
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: '4a2e66f65bcd@2026-12-29T02:38:48Z', argosy.dev/refresh-requested: '2026-12-29T02:38:58Z'}
  creationTimestamp: '2026-12-29T02:38:48Z'
  generation: 10
  labels: {argosy.dev/cluster: main, argosy.dev/component: soaking}
  name: soaking-main-5f448986
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: soaking, uid: 33e29528-8502-4c4c-ad14-547120a2704b}]
  resourceVersion: '1459'
  uid: 699781fc-b160-40d4-beb3-023460f9ab25
spec:
  destination: {namespace: soaking, server: 'https://127.0.0.1:28990'}
  project: default
  source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  syncPolicy: {automated: {prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}, syncOptions: [CreateNamespace=true]}
status:
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:38:58Z', status: Healthy}
  history:
  - deployStartedAt: '2026-12-29T02:38:52Z'
    deployedAt: '2026-12-29T02:38:58Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  operationState:
    finishedAt: '2026-12-29T02:38:58Z'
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
    startedAt: '2026-12-29T02:38:52Z'
    syncResult:
      resources:
      - {group: '', hookPhase: Running, kind: Namespace, message: namespace/soaking created, name: soaking, namespace: '', status: Synced, syncPhase: PreSync, version: v1}
      - {group: '', hookPhase: Running, kind: ConfigMap, message: configmap/version created, name: version, namespace: soaking, status: Synced, syncPhase: Sync, version: v1}
      revision: 48b1bf93c9a398800e738214a954efc87938f7e2
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  reconciledAt: '2026-12-29T02:39:05Z'
  resources: [{kind: ConfigMap, name: version, namespace: soaking, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: soaking, server: 'https://127.0.0.1:28990'}
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    status: Synced
