apiVersion: argosy.dev/v1
kind: ClusterDiscovery
metadata:
  creationTimestamp: '2026-12-29T02:38:16Z'
  finalizers: [argosy.dev/teardown]
  generation: 1
  name: labelled
  namespace: argocd
  resourceVersion: '742'
  uid: 5e9c2a3a-bfd6-43eb-b713-87fcf98d33e5
spec:
  key: value
  namespaces: [argocd]
  secrets: {matchLabels: {discover: me}}
  template: {bootstrap: {renewAfter: 1d, serviceAccountNamespace: kube-system, tokenLifetime: 30d}}
status:
  clusters: 0
  conditions: [{lastTransitionTime: '2026-12-29T02:38:17Z', message: Found 0 clusters, observedGeneration: 1, reason: Reconciled, status: 'True', type: Ready}]
  inventory: []
  left: 0
  missing: 0
  observedGeneration: 1
---
apiVersion: argosy.dev/v1
kind: TargetCluster
metadata:
  creationTimestamp: '2026-12-29T02:38:17Z'
  finalizers: [argosy.dev/teardown]
  generation: 1
  labels: {ring: canary}
  name: canary
  namespace: argocd
  resourceVersion: '792'
  uid: 6ea123dd-bc59-4f5f-b852-abf023be2c09
spec: {bootstrap: {kubeconfigSecretRef: {key: value, name: canary}, renewAfter: 1d, serviceAccountNamespace: kube-system, tokenLifetime: 30d}, clusterResources: false}
status:
  conditions: [{lastTransitionTime: '2026-12-29T02:38:18Z', message: Registered, observedGeneration: 1, reason: Reconciled, status: 'True', type: Ready}]
  inventory: [{apiVersion: v1, kind: Secret, name: argosy-account-canary, namespace: argocd}, {apiVersion: v1, kind: Secret, name: cluster-canary, namespace: argocd}]
  kubernetesVersion: v1.34.3
  observedGeneration: 1
  reachable: true
  server: https://127.0.0.1:30494
  serviceAccount: kube-system/argosy-canary-6b84-a584f8a3
  tokenExpiresAt: '2027-01-28T02:38:17Z'
  tokenRenewsAt: '2026-12-30T02:38:17Z'
---
apiVersion: argosy.dev/v1
kind: TargetCluster
metadata:
  creationTimestamp: '2026-12-29T02:38:18Z'
  finalizers: [argosy.dev/teardown]
  generation: 1
  labels: {ring: main}
  name: main
  namespace: argocd
  resourceVersion: '910'
  uid: 8a3c3fc7-c7cb-4667-9a5a-14a65e8588ee
spec: {bootstrap: {kubeconfigSecretRef: {key: value, name: main}, renewAfter: 1d, serviceAccountNamespace: kube-system, tokenLifetime: 30d}, clusterResources: false}
status:
  conditions: [{lastTransitionTime: '2026-12-29T02:38:20Z', message: Registered, observedGeneration: 1, reason: Reconciled, status: 'True', type: Ready}]
  inventory: [{apiVersion: v1, kind: Secret, name: argosy-account-main, namespace: argocd}, {apiVersion: v1, kind: Secret, name: cluster-main, namespace: argocd}]
  kubernetesVersion: v1.34.3
  observedGeneration: 1
  reachable: true
  server: https://127.0.0.1:28990
  serviceAccount: kube-system/argosy-main-6b84-3639a5bc
  tokenExpiresAt: '2027-01-28T02:38:20Z'
  tokenRenewsAt: '2026-12-30T02:38:20Z'
---
apiVersion: v1
kind: Secret
metadata:
  name: argosy-account-canary
  namespace: argocd
  uid: 915d31a5-f9dd-401f-adb4-5d56b0dbe340
  resourceVersion: '786'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {argosy.dev/owner: 1c95b5c665c1296345301504fa0c617f}
  annotations: {argosy.dev/digest: 486734feda48925d, argosy.dev/owned-by: TargetCluster argocd/canary}
type: Opaque
stringData:
  account: '{"name":"argosy-canary-6b84-a584f8a3","namespace":"kube-system","manages":[],"server":"https://127.0.0.1:30494","ca":"-----BEGIN CERTIFICATE-----\nmade-up\n-----END CERTIFICATE-----\n","insecure":false,"tlsServerName":null,"proxy":null,"token":"made-up","issuedAt":"2026-12-29T02:38:17Z","expiresAt":"2027-01-28T02:38:17Z","askedSeconds":2592000}'
---
apiVersion: v1
kind: Secret
metadata:
  name: cluster-canary
  namespace: argocd
  uid: ff393d83-f6ad-4319-82c5-1cb65f2ebdfe
  resourceVersion: '788'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {argocd.argoproj.io/secret-type: cluster, argosy.dev/owner: 1c95b5c665c1296345301504fa0c617f, argosy.dev/server: 41c09c2155b46a51, ring: canary}
  annotations: {argosy.dev/digest: e0943b580dd59b51, argosy.dev/owned-by: TargetCluster argocd/canary}
type: Opaque
stringData:
  config: '{"bearerToken":"made-up","tlsClientConfig":{"caData":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCm1hZGUtdXAKLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=","insecure":false}}'
  name: canary
  server: https://127.0.0.1:30494
---
apiVersion: v1
kind: Secret
metadata:
  name: argosy-account-main
  namespace: argocd
  uid: 79229e62-554b-40aa-8dc9-4b229beb07ad
  resourceVersion: '907'
  creationTimestamp: '2026-12-29T02:38:20Z'
  labels: {argosy.dev/owner: 2def5b10a649930f4a20ba3babc12627}
  annotations: {argosy.dev/digest: 31395718606051d4, argosy.dev/owned-by: TargetCluster argocd/main}
type: Opaque
stringData:
  account: '{"name":"argosy-main-6b84-3639a5bc","namespace":"kube-system","manages":[],"server":"https://127.0.0.1:28990","ca":"-----BEGIN CERTIFICATE-----\nmade-up\n-----END CERTIFICATE-----\n","insecure":false,"tlsServerName":null,"proxy":null,"token":"made-up","issuedAt":"2026-12-29T02:38:20Z","expiresAt":"2027-01-28T02:38:20Z","askedSeconds":2592000}'
---
apiVersion: v1
kind: Secret
metadata:
  name: cluster-main
  namespace: argocd
  uid: aa6f1986-1004-4d18-b1e5-7da7b3198fe8
  resourceVersion: '908'
  creationTimestamp: '2026-12-29T02:38:20Z'
  labels: {argocd.argoproj.io/secret-type: cluster, argosy.dev/owner: 2def5b10a649930f4a20ba3babc12627, argosy.dev/server: dbff7ca3bdbf5d81, ring: main}
  annotations: {argosy.dev/digest: ac5eb139be356c7a, argosy.dev/owned-by: TargetCluster argocd/main}
type: Opaque
stringData:
  config: '{"bearerToken":"made-up","tlsClientConfig":{"caData":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCm1hZGUtdXAKLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=","insecure":false}}'
  name: main
  server: https://127.0.0.1:28990
