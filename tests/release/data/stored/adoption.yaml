apiVersion: argosy.dev/v1
kind: ArgoCDConfig
metadata:
  creationTimestamp: '2026-12-29T02:38:26Z'
  finalizers: [argosy.dev/teardown]
  generation: 1
  name: argocd
  namespace: legacy
  resourceVersion: '968'
  uid: f485babf-0c93-4139-8267-013b49fca8f5
spec: {ui: {banner: {content: From before}}, url: 'https://argocd.example.com'}
status:
  conditions:
  - {lastTransitionTime: '2026-12-29T02:38:27Z', message: Wrote 2 keys, observedGeneration: 1, reason: Reconciled, status: 'True', type: Ready}
  - lastTransitionTime: '2026-12-29T02:38:27Z'
    message: No Argo CD image in this namespace has a version for its tag
    observedGeneration: 1
    reason: VersionUnknown
    status: Unknown
    type: Compatible
  inventory: []
  keys: [argocd-cm/ui.bannercontent, argocd-cm/url]
  observedGeneration: 1
---
apiVersion: v1
kind: Namespace
metadata: {name: legacy, uid: 11346701-8b19-477f-b230-9eca64c5597c, resourceVersion: '913', creationTimestamp: '2026-12-29T02:38:21Z', labels: {kubernetes.io/metadata.name: legacy}}
spec: {finalizers: [kubernetes]}
status: {phase: Active}
---
apiVersion: v1
kind: Secret
metadata: {name: argosy-adoption, namespace: legacy, uid: b030dc69-3090-456a-8554-7bd4c95e89fe, resourceVersion: '962', creationTimestamp: '2026-12-29T02:38:26Z'}
type: Opaque
stringData:
  record.json.gz: '{"saved":[{"kind":"ConfigMap","apiVersion":"v1","metadata":{"name":"argocd-cm","namespace":"legacy","uid":"7dae984e-d3bf-41db-9f0e-ec128fe2b34f","resourceVersion":"916","creationTimestamp":"2026-12-29T02:38:21Z","labels":{"app.kubernetes.io/part-of":"argocd"},"managedFields":[{"manager":"test","operation":"Apply","apiVersion":"v1","time":"2026-12-29T02:38:21Z","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:ui.bannercontent":{},"f:url":{}},"f:metadata":{"f:labels":{"f:app.kubernetes.io/part-of":{}}}}}]},"data":{"ui.bannercontent":"From before","url":"https://argocd.example.com"}}],"resources":[[["argosy.dev/v1","ArgoCDConfig"],"legacy","argocd"]],"made":[],"respelt":[],"retired":[]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: legacy
  uid: 7dae984e-d3bf-41db-9f0e-ec128fe2b34f
  resourceVersion: '977'
  creationTimestamp: '2026-12-29T02:38:21Z'
  labels: {app.kubernetes.io/part-of: argocd}
  annotations: {argosy.dev/digest-c14adf54: afab0e2e4f4d0238, argosy.dev/settings: '{"ArgoCDConfig/argocd":["ui.bannercontent","url"]}'}
data: {ui.bannercontent: From before, url: 'https://argocd.example.com'}
