apiVersion: argosy.dev/v1
kind: FleetComponent
metadata:
  creationTimestamp: '2026-12-29T02:38:28Z'
  finalizers: [argosy.dev/teardown]
  generation: 2
  name: updating
  namespace: argocd
  resourceVersion: '1667'
  uid: 907790a0-c9f8-417b-8e83-fcffb465bb21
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
  source: {repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.2.0, values: {cluster: '${cluster.name}'}}
  syncPolicy: {automated: {allowEmpty: false, enabled: true, prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 3m}, limit: 1}}
status:
  clusters: 2
  conditions:
  - lastTransitionTime: '2026-12-29T02:39:07Z'
    message: 'Wave first: 0 of 2 clusters are healthy at 1.2.0; waiting for canary: it is Synced and Progressing (Service gate: no cause given)'
    observedGeneration: 2
    reason: Progressing
    status: 'False'
    type: Ready
  - lastTransitionTime: '2026-12-29T02:39:07Z'
    message: 'Wave first: 0 of 2 clusters are healthy at 1.2.0; waiting for canary: it is Synced and Progressing (Service gate: no cause given)'
    observedGeneration: 2
    reason: Progressing
    status: 'True'
    type: Reconciling
  healthy: 0
  inventory: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: updating, namespace: argocd}]
  observedGeneration: 2
  phase: Progressing
  previousRevision: 1-7783c9d2
  revision: 2-c9cfcf37
  version: 1.2.0
  wave: first
  waves: [{clusters: 1, healthy: 0, name: first, passed: false}, {clusters: 1, healthy: 0, name: rest, passed: false}]
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  annotations:
    argosy.dev/digest: ef33eba523fc8172
    argosy.dev/owned-by: FleetComponent argocd/updating
    argosy.dev/rollout: '{"course":{"openWave":"first","orders":{"revision":"2-c9cfcf37"},"revision":"2-c9cfcf37"},"format":1,"previous":"1-7783c9d2","progressAt":"2026-12-29T02:39:06Z"}'
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 4
  labels: {argosy.dev/component: updating, argosy.dev/owner: 291f95b108310a2d8fc1cf106177b68c}
  name: updating
  namespace: argocd
  resourceVersion: '1671'
  uid: 662ca403-869f-40b9-affe-88ca5716c4ee
spec:
  generators:
  - merge:
      generators:
      - list:
          elements: []
          elementsYaml: |
            [
            {"application":"updating-canary-79ed905a","cluster":"canary","facts":{"name":"canary"},"label":"canary","onTrial":true,"revision":"2-c9cfcf37","server":"https://127.0.0.1:30494","since":"2026-12-29T02:39:06Z","step":"Updating","variant":"5f5338d1b95d","wave":"first"},
            {"application":"updating-main-edd7b039","cluster":"main","facts":{"name":"main"},"label":"main","overrides":[0],"revision":"1-7783c9d2","server":"https://127.0.0.1:28990","since":"2026-12-29T02:38:43Z","variant":"89b19b3d003c","wave":"rest"}
            ]
      - {clusters: {selector: {matchExpressions: [{key: argosy.dev/leaving, operator: Exists}]}}}
      mergeKeys: [server]
    selector: {matchExpressions: [{key: variant, operator: Exists}, {key: nameNormalized, operator: DoesNotExist}]}
  - list:
      elements: []
      elementsYaml: |
        [
        {"content":"{\"destination\":{},\"overrides\":[{\"clusters\":{\"matchLabels\":{\"ring\":\"main\"}},\"name\":\"large\",\"values\":{\"replicas\":4}}],\"source\":{\"repoURL\":\"git://127.0.0.1:28549/chart\",\"targetRevision\":\"1.0.0\",\"values\":{\"cluster\":\"${cluster.name}\"}},\"syncPolicy\":{\"automated\":{},\"retry\":{\"backoff\":{\"duration\":\"1s\"},\"limit\":1}}}","revision":"1-7783c9d2"},
        {"content":"{\"destination\":{},\"overrides\":[{\"clusters\":{\"matchLabels\":{\"ring\":\"main\"}},\"name\":\"large\",\"values\":{\"replicas\":4}}],\"source\":{\"repoURL\":\"git://127.0.0.1:28549/chart\",\"targetRevision\":\"1.2.0\",\"values\":{\"cluster\":\"${cluster.name}\"}},\"syncPolicy\":{\"automated\":{},\"retry\":{\"backoff\":{\"duration\":\"1s\"},\"limit\":1}}}","revision":"2-c9cfcf37"}
        ]
    selector: {matchExpressions: [{key: variant, operator: Exists}]}
  goTemplate: true
  preservedFields: {annotations: [argosy.dev/refresh-requested]}
  syncPolicy: {applicationsSync: create-update, preserveResourcesOnDeletion: true}
  template:
    metadata: {annotations: {argosy.dev/assignment: '{{.variant}}@{{default "" .since}}'}, labels: {argosy.dev/cluster: '{{.label}}', argosy.dev/component: updating}, name: '{{.application}}'}
    spec: {destination: {server: '{{.server}}'}, project: default}
  templatePatch: '{"spec":{"destination":{"namespace":"updating"},"source":{"helm":{"valuesObject":{"cluster":"{{index .facts "name" | toRawJson | trimPrefix "\"" | trimSuffix "\""}}"{{if eq .variant "89b19b3d003c"}},"replicas":4{{end}}}},"path":".","repoURL":"git://127.0.0.1:28549/chart","targetRevision":{{if eq .variant "89b19b3d003c"}}"1.0.0"{{else}}"1.2.0"{{end}}},"syncPolicy":{"automated":{"prune":true,"selfHeal":true},"retry":{"backoff":{"duration":"1s","factor":2,"maxDuration":"180s"},"limit":1},"syncOptions":["CreateNamespace=true"]}}}'
status:
  conditions:
  - {lastTransitionTime: '2026-12-29T02:38:29Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'False', type: ErrorOccurred}
  - {lastTransitionTime: '2026-12-29T02:38:29Z', message: Successfully generated parameters for all Applications, reason: ParametersGenerated, status: 'True', type: ParametersGenerated}
  - {lastTransitionTime: '2026-12-29T02:38:29Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'True', type: ResourcesUpToDate}
  health: {message: All applications have been generated successfully, status: Healthy}
  resources:
  - {group: argoproj.io, health: {status: Progressing}, kind: Application, name: updating-canary-79ed905a, namespace: argocd, status: Synced, version: v1alpha1}
  - {group: argoproj.io, health: {status: Healthy}, kind: Application, name: updating-main-edd7b039, namespace: argocd, status: Synced, version: v1alpha1}
  resourcesCount: 2
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argosy.dev/assignment: '5f5338d1b95d@2026-12-29T02:39:06Z', argosy.dev/refresh-requested: '2026-12-29T02:39:15Z'}
  creationTimestamp: '2026-12-29T02:38:29Z'
  generation: 19
  labels: {argosy.dev/cluster: canary, argosy.dev/component: updating}
  name: updating-canary-79ed905a
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: updating, uid: 662ca403-869f-40b9-affe-88ca5716c4ee}]
  resourceVersion: '1659'
  uid: c5a95b5e-e96c-41ce-9b0d-274e57b5a71a
spec:
  destination: {namespace: updating, server: 'https://127.0.0.1:30494'}
  project: default
  source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.2.0}
  syncPolicy: {automated: {prune: true, selfHeal: true}, retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}, syncOptions: [CreateNamespace=true]}
status:
  controllerNamespace: argocd
  health: {lastTransitionTime: '2026-12-29T02:39:16Z', status: Progressing}
  history:
  - deployStartedAt: '2026-12-29T02:38:35Z'
    deployedAt: '2026-12-29T02:38:40Z'
    id: 0
    initiatedBy: {automated: true}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  - deployStartedAt: '2026-12-29T02:39:08Z'
    deployedAt: '2026-12-29T02:39:15Z'
    id: 1
    initiatedBy: {automated: true}
    revision: a117308cc51e6c3fd23ecfba0ecc04468409114d
    source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.2.0}
  operationState:
    finishedAt: '2026-12-29T02:39:15Z'
    message: successfully synced (all tasks run)
    operation:
      initiatedBy: {automated: true}
      retry: {backoff: {duration: 1s, factor: 2, maxDuration: 180s}, limit: 1}
      sync:
        prune: true
        revision: a117308cc51e6c3fd23ecfba0ecc04468409114d
        source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.2.0}
        syncOptions: [CreateNamespace=true]
    phase: Succeeded
    startedAt: '2026-12-29T02:39:08Z'
    syncResult:
      resources:
      - group: ''
        hookPhase: Running
        kind: ConfigMap
        message: configmap/version configured
        name: version
        namespace: updating
        status: Synced
        syncPhase: Sync
        version: v1
      - {group: '', hookPhase: Running, kind: Service, message: service/gate created, name: gate, namespace: updating, status: Synced, syncPhase: Sync, version: v1}
      revision: a117308cc51e6c3fd23ecfba0ecc04468409114d
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.2.0}
  reconciledAt: '2026-12-29T02:39:16Z'
  resources:
  - {kind: ConfigMap, name: version, namespace: updating, status: Synced, version: v1}
  - {health: {status: Progressing}, kind: Service, name: gate, namespace: updating, status: Synced, version: v1}
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: updating, server: 'https://127.0.0.1:30494'}
      source: {helm: {valuesObject: {cluster: canary}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.2.0}
    revision: a117308cc51e6c3fd23ecfba0ecc04468409114d
    status: Synced
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations: {argocd.argoproj.io/refresh: normal, argosy.dev/assignment: '89b19b3d003c@2026-12-29T02:38:43Z', argosy.dev/refresh-requested: '2026-12-29T02:39:04Z'}
  creationTimestamp: '2026-12-29T02:38:44Z'
  generation: 9
  labels: {argosy.dev/cluster: main, argosy.dev/component: updating}
  name: updating-main-edd7b039
  namespace: argocd
  ownerReferences: [{apiVersion: argoproj.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: updating, uid: 662ca403-869f-40b9-affe-88ca5716c4ee}]
  resourceVersion: '1457'
  uid: dd740965-0309-4058-b3f6-242655d711d8
spec:
  destination: {namespace: updating, server: 'https://127.0.0.1:28990'}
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
      - {group: '', hookPhase: Running, kind: Namespace, message: namespace/updating created, name: updating, namespace: '', status: Synced, syncPhase: PreSync, version: v1}
      - {group: '', hookPhase: Running, kind: ConfigMap, message: configmap/version created, name: version, namespace: updating, status: Synced, syncPhase: Sync, version: v1}
      revision: 48b1bf93c9a398800e738214a954efc87938f7e2
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
  reconciledAt: '2026-12-29T02:39:05Z'
  resources: [{kind: ConfigMap, name: version, namespace: updating, status: Synced, version: v1}]
  sourceHydrator: {}
  sourceType: Helm
  summary: {}
  sync:
    comparedTo:
      destination: {namespace: updating, server: 'https://127.0.0.1:28990'}
      source: {helm: {valuesObject: {cluster: main, replicas: 4}}, path: ., repoURL: 'git://127.0.0.1:28549/chart', targetRevision: 1.0.0}
    revision: 48b1bf93c9a398800e738214a954efc87938f7e2
    status: Synced
