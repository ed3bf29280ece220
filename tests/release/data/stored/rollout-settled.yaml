apiVersion: argosy.dev/v1
kind: FleetComponent
metadata:
  annotations: {argosy.dev/holds: '{"main":"2026-12-31T02:39:33Z"}'}
  creationTimestamp: '2026-12-29T02:38:28Z'
  finalizers: [argosy.dev/teardown]
  generation: 2
  name: settled
  namespace: argocd
  resourceVersion: '1821'
  uid: 247fe5ac-f73f-4555-af68-2669d94a9216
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
  conditions: [{lastTransitionTime: '2026-12-29T02:39:19Z', message: '2 of 2 clusters are healthy at 1.1.0; held: main', observedGeneration: 2, reason: Reconciled, status: 'True', type: Ready}]
  healthy: 2
  inventory: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: settled, namespace: argocd}]
  observedGeneration: 2
  phase: Complete
  previousRevision: 1-7783c9d2
  revision: 2-1f7dad66
  version: 1.1.0
  waves: [{clusters: 1, healthy: 1, name: first, passed: true}, {clusters: 1, healthy: 1, name: rest, passed: true}]
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  annotations:
    argosy.dev/digest: 0d0240825b71f97e
    argosy.dev/owned-by: FleetComponent argocd/settled
    argosy.dev/rollout: '{"course":{"complete":true,"orders":{"revision":"2-1f7dad66"},"passed":["first","rest"],"revision":"2-1f7dad66"},"format":1,"previous":"1-7783c9d2","progressAt":"2026-12-29T02:39:19Z"}'
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 7
  labels: {argosy.dev/component: settled, argosy.dev/owner: 74e7b8053d6ae84140185b6eab4209a6}
  name: settled
  namespace: argocd
  resourceVersion: '1816'
  uid: 2629c1e3-d095-4533-9540-972e26525d24
spec:
  generators:
  - merge:
      generators:
      - list:
          elements: []
          elementsYaml: |
            [
            {"application":"settled-canary-7bf40df6","cluster":"canary","facts":{"name":"canary"},"label":"canary","onTrial":true,"revision":"2-1f7dad66","server":"https://127.0.0.1:30494","since":"2026-12-29T02:39:06Z","variant":"0837a2defd8f","wave":"first"},
            {"application":"settled-main-fe5fa9f3","cluster":"main","facts":{"name":"main"},"held":true,"label":"main","onTrial":true,"overrides":[0],"revision":"2-1f7dad66","server":"https://127.0.0.1:28990","since":"2026-12-29T02:39:15Z","variant":"f69ab34a967e-held","wave":"rest"}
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
    metadata: {annotations: {argosy.dev/assignment: '{{.variant}}@{{default "" .since}}'}, labels: {argosy.dev/cluster: '{{.label}}', argosy.dev/component: settled}, name: '{{.application}}'}
    spec: {destination: {server: '{{.server}}'}, project: default}
  templatePatch: '{"spec":{"destination":{"namespace":"settled"},"source":{"helm":{"valuesObject":{"cluster":"{{index .facts "name" | toRawJson | trimPrefix "\"" | trimSuffix "\""}}"{{if eq .variant "f69ab34a967e-held"}},"replicas":4{{end}}}},"path":".","repoURL":"git://127.0.0.1:28549/chart","targetRevision":"1.1.0"},"syncPolicy":{"retry":{"backoff":{"duration":"1s","factor":2,"maxDuration":"180s"},"limit":1},"syncOptions":["CreateNamespace=true"]{{if eq .variant "0837a2defd8f"}},"automated":{"prune":true,"selfHeal":true}{{end}}}}}'
status:
  conditions:
  - {lastTransitionTime: '2026-12-29T02:38:29Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'False', type: ErrorOccurred}
  - {lastTransitionTime: '2026-12-29T02:38:29Z', message: Successfully generated parameters for all Applications, reason: ParametersGenerated, status: 'True', type: ParametersGenerated}
  - {lastTransitionTime: '2026-12-29T02:38:29Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'True', type: ResourcesUpToDate}
  health: {message: All applications have been generated successfully, status: Healthy}
  resources:
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: settled-canary-7bf40df6, namespace: argocd, status: Synced, version: v1alpha1}
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: settled-main-fe5fa9f3, namespace: argocd, status: Synced, version: v1alpha1}
  resourcesCount: 2
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: '0837a2defd8f@2026-12-29T02:39:06Z', argosy.dev/refresh-requested: '2026-12-29T02:39:13Z'}
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 19
  labels: {argosy.dev/cluster: canary, argosy.dev/component: settled}
  name: settled-canary-7bf40df6
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: settled, uid: 2629c1e3-d095-4533-9540-972e26525d24}]
  resourceVersion: '1681'
  uid: 6dec99b9-4724-429a-9615-409cb3c2619b
spec:
  destination: {namespace: settled, server: 'https://127.0.0.1:30494'}
  project: default
  source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  syncPolicy: {automated: {prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}, syncOptions: [CreateNamespace=true]}
status:
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:38:41Z', status: Healthy}
  history:
  - deployStartedAt: '2026-12-29T02:38:34Z'
    deployedAt: '2026-12-29T02:38:40Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  - deployStartedAt: '2026-12-29T02:39:09Z'
    deployedAt: '2026-12-29T02:39:13Z'
    id: 1
    initiatedBy: {automated: true}
    revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  operationState:
    finishedAt: '2026-12-29T02:39:13Z'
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
        namespace: settled
        status: Synced
        syncPhase: Sync
        version: v1
      revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  reconciledAt: '2026-12-29T02:39:17Z'
  resources: [{kind: ConfigMap, name: version, namespace: settled, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: settled, server: 'https://127.0.0.1:30494'}
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
    revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
    status: Synced
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: 'f69ab34a967e-held@2026-12-29T02:39:15Z', argosy.dev/refresh-requested: '2026-12-29T02:39:18Z'}
  creationTimestamp: '2026-12-29T02:38:43Z'
  generation: 20
  labels: {argosy.dev/cluster: main, argosy.dev/component: settled}
  name: settled-main-fe5fa9f3
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: settled, uid: 2629c1e3-d095-4533-9540-972e26525d24}]
  resourceVersion: '1822'
  uid: c68f7cc0-f57e-417b-a41c-235c49452d16
spec:
  destination: {namespace: settled, server: 'https://127.0.0.1:28990'}
  project: default
  source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  syncPolicy: {retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}, syncOptions: [CreateNamespace=true]}
status:
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:39:00Z', status: Healthy}
  history:
  - deployStartedAt: '2026-12-29T02:38:53Z'
    deployedAt: '2026-12-29T02:39:00Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  - deployStartedAt: '2026-12-29T02:39:16Z'
    deployedAt: '2026-12-29T02:39:18Z'
    id: 1
    initiatedBy: {automated: true}
    revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
    source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  operationState:
    finishedAt: '2026-12-29T02:39:18Z'
    message: successfully synced (all tasks run)
    operation:
      initiatedBy: {automated: true}
      retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}
      sync:
        prune: true
        revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
        source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
        syncOptions: [CreateNamespace=true]
    phase: Succeeded
    startedAt: '2026-12-29T02:39:16Z'
    syncResult:
      resources:
      - group: ''
        hookPhase: Running
        kind: ConfigMap
        message: configmap/version configured
        name: version
        namespace: settled
        status: Synced
        syncPhase: Sync
        version: v1
      revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
  reconciledAt: '2026-12-29T02:39:33Z'
  resources: [{kind: ConfigMap, name: version, namespace: settled, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: settled, server: 'https://127.0.0.1:28990'}
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.1.0}
    revision: a1b89841a86b29e3134d7ce7c2aefbd64e352b7b
    status: Synced
