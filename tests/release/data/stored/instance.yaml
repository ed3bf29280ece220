apiVersion: argosy.dev/v1
kind: ArgoCDInstance
metadata:
  creationTimestamp: '2026-12-29T02:38:15Z'
  finalizers: [argosy.dev/teardown]
  generation: 1
  name: argocd
  namespace: argocd
  resourceVersion: '950'
  uid: 5fd206e5-2ad5-416b-aad4-e0e3b1768cf8
spec:
  applicationSet: {}
  controller: {}
  dex: {}
  images: {pullPolicy: IfNotPresent}
  locations: {}
  monitoring: {enabled: false}
  networkPolicies: {enabled: true}
  notifications: {}
  profile: full
  redis: {}
  repoServer: {}
  scope: Cluster
  server: {service: {type: ClusterIP}}
  tracking: {}
status:
  conditions: [{lastTransitionTime: '2026-12-29T02:38:24Z', message: Argo CD v3.4.3 is running, observedGeneration: 1, reason: Reconciled, status: 'True', type: Ready}]
  inventory:
  - {apiVersion: v1, kind: ConfigMap, name: argocd-cm, namespace: argocd}
  - {apiVersion: v1, kind: ConfigMap, name: argocd-cmd-params-cm, namespace: argocd}
  - {apiVersion: v1, kind: ConfigMap, name: argocd-rbac-cm, namespace: argocd}
  - {apiVersion: v1, kind: ConfigMap, name: argocd-ssh-known-hosts-cm, namespace: argocd}
  - {apiVersion: v1, kind: ConfigMap, name: argocd-tls-certs-cm, namespace: argocd}
  - {apiVersion: v1, kind: ConfigMap, name: argocd-gpg-keys-cm, namespace: argocd}
  - {apiVersion: v1, kind: Secret, name: argocd-secret, namespace: argocd}
  - {apiVersion: v1, kind: Secret, name: argocd-redis, namespace: argocd}
  - {apiVersion: v1, kind: ServiceAccount, name: argocd-redis, namespace: argocd}
  - {apiVersion: v1, kind: ServiceAccount, name: argocd-repo-server, namespace: argocd}
  - {apiVersion: v1, kind: ServiceAccount, name: argocd-dex-server, namespace: argocd}
  - {apiVersion: v1, kind: ServiceAccount, name: argocd-application-controller, namespace: argocd}
  - {apiVersion: v1, kind: ServiceAccount, name: argocd-server, namespace: argocd}
  - {apiVersion: v1, kind: ServiceAccount, name: argocd-applicationset-controller, namespace: argocd}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, name: argocd-dex-server, namespace: argocd}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: argocd-dex-server, namespace: argocd}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, name: argocd-application-controller, namespace: argocd}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: argocd-application-controller, namespace: argocd}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: argocd-application-controller-argocd-db1a3f61}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: argocd-application-controller-argocd-db1a3f61}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, name: argocd-server, namespace: argocd}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: argocd-server, namespace: argocd}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: argocd-server-argocd-9b6f38b3}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: argocd-server-argocd-9b6f38b3}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, name: argocd-applicationset-controller, namespace: argocd}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: argocd-applicationset-controller, namespace: argocd}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, name: argocd-redis-network-policy, namespace: argocd}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, name: argocd-repo-server-network-policy, namespace: argocd}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, name: argocd-dex-server-network-policy, namespace: argocd}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, name: argocd-application-controller-network-policy, namespace: argocd}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, name: argocd-server-network-policy, namespace: argocd}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, name: argocd-applicationset-controller-network-policy, namespace: argocd}
  - {apiVersion: v1, kind: Service, name: argocd-redis, namespace: argocd}
  - {apiVersion: v1, kind: Service, name: argocd-repo-server, namespace: argocd}
  - {apiVersion: v1, kind: Service, name: argocd-dex-server, namespace: argocd}
  - {apiVersion: v1, kind: Service, name: argocd-metrics, namespace: argocd}
  - {apiVersion: v1, kind: Service, name: argocd-server, namespace: argocd}
  - {apiVersion: v1, kind: Service, name: argocd-server-metrics, namespace: argocd}
  - {apiVersion: v1, kind: Service, name: argocd-applicationset-controller, namespace: argocd}
  - {apiVersion: apps/v1, kind: Deployment, name: argocd-redis, namespace: argocd}
  - {apiVersion: apps/v1, kind: Deployment, name: argocd-repo-server, namespace: argocd}
  - {apiVersion: apps/v1, kind: Deployment, name: argocd-dex-server, namespace: argocd}
  - {apiVersion: apps/v1, kind: StatefulSet, name: argocd-application-controller, namespace: argocd}
  - {apiVersion: apps/v1, kind: Deployment, name: argocd-server, namespace: argocd}
  - {apiVersion: apps/v1, kind: Deployment, name: argocd-applicationset-controller, namespace: argocd}
  observedGeneration: 1
  tracking: {application.resourceTrackingMethod: annotation, installationID: argocd-12be-cab81e5c}
  version: v3.4.3
  workloads:
    applicationSet: {image: 'quay.io/argoproj/argocd:v3.4.3', locations: {repoServer: {address: 'argocd-repo-server:8081', remote: false, tls: unverified}}, readyReplicas: 1, replicas: 1}
    controller:
      image: quay.io/argoproj/argocd:v3.4.3
      locations: {redis: {address: 'argocd-redis:6379', database: 0, remote: false, tls: 'off'}, repoServer: {address: 'argocd-repo-server:8081', remote: false, tls: unverified}}
      readyReplicas: 1
      replicas: 1
    dex: {image: 'ghcr.io/dexidp/dex:v2.45.0', readyReplicas: 1, replicas: 1}
    redis: {image: 'docker.io/library/redis:8.2.3-alpine', readyReplicas: 1, replicas: 1}
    repoServer: {image: 'quay.io/argoproj/argocd:v3.4.3', locations: {redis: {address: 'argocd-redis:6379', database: 0, remote: false, tls: 'off'}}, readyReplicas: 1, replicas: 1}
    server:
      image: quay.io/argoproj/argocd:v3.4.3
      locations:
        dex: {address: 'argocd-dex-server:5556', remote: false, tls: unverified}
        redis: {address: 'argocd-redis:6379', database: 0, remote: false, tls: 'off'}
        repoServer: {address: 'argocd-repo-server:8081', remote: false, tls: unverified}
      readyReplicas: 1
      replicas: 1
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-redis
  namespace: argocd
  uid: 8a2a4ad2-016e-41a8-adfd-10f247c20fe0
  resourceVersion: '733'
  creationTimestamp: '2026-12-29T02:38:16Z'
  labels: {app.kubernetes.io/component: redis, app.kubernetes.io/name: argocd-redis, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: b4d50da4da12ab7f, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-repo-server
  namespace: argocd
  uid: d690df6c-74fa-4b3b-92a0-7fe12562d091
  resourceVersion: '737'
  creationTimestamp: '2026-12-29T02:38:16Z'
  labels: {app.kubernetes.io/component: repo-server, app.kubernetes.io/name: argocd-repo-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 9436045d90cfd5f0, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-dex-server
  namespace: argocd
  uid: b48d1c51-607c-4a02-8f5b-2fe6b9578142
  resourceVersion: '741'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {app.kubernetes.io/component: dex-server, app.kubernetes.io/name: argocd-dex-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 7e966f959c43e8c4, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-application-controller
  namespace: argocd
  uid: f37dceac-a48e-4288-bfe3-f00b8daf850e
  resourceVersion: '745'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels:
    app.kubernetes.io/component: application-controller
    app.kubernetes.io/name: argocd-application-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: cef2a5d0c3ec202f, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-server
  namespace: argocd
  uid: 8e16de82-052b-49e7-8e76-6f89a49ea5b9
  resourceVersion: '751'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {app.kubernetes.io/component: server, app.kubernetes.io/name: argocd-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 0e172a854dc2c523, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-applicationset-controller
  namespace: argocd
  uid: 5fc939f3-155c-4ab0-bbee-51bc476fef09
  resourceVersion: '754'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels:
    app.kubernetes.io/component: applicationset-controller
    app.kubernetes.io/name: argocd-applicationset-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: 8ad13111023a54ca, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-dex-server
  namespace: argocd
  uid: 24cdb206-c5cf-4c2a-a259-0c75cdf1bf0f
  resourceVersion: '760'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {app.kubernetes.io/component: dex-server, app.kubernetes.io/name: argocd-dex-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: ae2668d3699efcef, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
rules: [{verbs: [get, list, watch], apiGroups: [''], resources: [configmaps, secrets]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-dex-server
  namespace: argocd
  uid: 6149c82e-60ba-4ad1-a03f-ad037aa00a1a
  resourceVersion: '764'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {app.kubernetes.io/component: dex-server, app.kubernetes.io/name: argocd-dex-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: cd6e55550c112fe3, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
subjects: [{kind: ServiceAccount, name: argocd-dex-server, namespace: argocd}]
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argocd-dex-server}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-application-controller
  namespace: argocd
  uid: e0df712f-8e35-49cf-9857-580abd6b26bd
  resourceVersion: '767'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels:
    app.kubernetes.io/component: application-controller
    app.kubernetes.io/name: argocd-application-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: ac5dfea27bc55152, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
rules:
- {verbs: [get, list, watch], apiGroups: [''], resources: [configmaps, secrets]}
- {verbs: [get, list, watch, create, update, patch, delete], apiGroups: [argoproj.io], resources: [applications, applicationsets, appprojects]}
- {verbs: [create, list], apiGroups: [''], resources: [events]}
- {verbs: [get, list, watch], apiGroups: [apps], resources: [deployments]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-application-controller
  namespace: argocd
  uid: fbb68eef-31d5-4dd5-92dc-552d4ab06ec2
  resourceVersion: '769'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels:
    app.kubernetes.io/component: application-controller
    app.kubernetes.io/name: argocd-application-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: 3e605bab0dead6cb, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
subjects: [{kind: ServiceAccount, name: argocd-application-controller, namespace: argocd}]
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argocd-application-controller}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argocd-application-controller-argocd-db1a3f61
  uid: ccad20db-089e-4710-8f79-b68306369ad9
  resourceVersion: '772'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels:
    app.kubernetes.io/component: application-controller
    app.kubernetes.io/name: argocd-application-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: 5a464147927142be, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
rules: [{verbs: ['*'], apiGroups: ['*'], resources: ['*']}, {verbs: ['*'], nonResourceURLs: ['*']}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: argocd-application-controller-argocd-db1a3f61
  uid: 67cf3e03-9df3-496a-9829-e98e10a058d1
  resourceVersion: '776'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels:
    app.kubernetes.io/component: application-controller
    app.kubernetes.io/name: argocd-application-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: f54bb99cf502219a, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
subjects: [{kind: ServiceAccount, name: argocd-application-controller, namespace: argocd}]
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: argocd-application-controller-argocd-db1a3f61}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-server
  namespace: argocd
  uid: d86d4c1e-4efe-46af-b8af-eb60c2e8c4c2
  resourceVersion: '778'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {app.kubernetes.io/component: server, app.kubernetes.io/name: argocd-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: da1a8d47ea14546f, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
rules:
- {verbs: [get, list, watch, create, update, patch, delete], apiGroups: [''], resources: [configmaps, secrets]}
- {verbs: [get, list, watch, create, update, patch, delete], apiGroups: [argoproj.io], resources: [applications, applicationsets, appprojects]}
- {verbs: [create, list], apiGroups: [''], resources: [events]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-server
  namespace: argocd
  uid: b617be12-a090-440d-ba12-72d545747675
  resourceVersion: '780'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {app.kubernetes.io/component: server, app.kubernetes.io/name: argocd-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 2a43b5a5b691b699, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
subjects: [{kind: ServiceAccount, name: argocd-server, namespace: argocd}]
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argocd-server}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argocd-server-argocd-9b6f38b3
  uid: b441acab-14b1-4f6d-b606-e3637b09802a
  resourceVersion: '781'
  creationTimestamp: '2026-12-29T02:38:17Z'
  labels: {app.kubernetes.io/component: server, app.kubernetes.io/name: argocd-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 9076a7d8dd084b19, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
rules:
- {verbs: [get, patch, delete], apiGroups: ['*'], resources: ['*']}
- {verbs: [list], apiGroups: [''], resources: [events]}
- {verbs: [get, list, watch], apiGroups: [argoproj.io], resources: [applications, applicationsets]}
- {verbs: [create], apiGroups: [batch], resources: [jobs]}
- {verbs: [create], apiGroups: [argoproj.io], resources: [workflows]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: argocd-server-argocd-9b6f38b3
  uid: 18b29fa1-1166-40cd-9675-f4faa4e1a04e
  resourceVersion: '782'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: server, app.kubernetes.io/name: argocd-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: f2ec92f0f7209428, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
subjects: [{kind: ServiceAccount, name: argocd-server, namespace: argocd}]
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: argocd-server-argocd-9b6f38b3}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-applicationset-controller
  namespace: argocd
  uid: 6c3e4793-408d-4bac-b42a-10015af784f8
  resourceVersion: '783'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels:
    app.kubernetes.io/component: applicationset-controller
    app.kubernetes.io/name: argocd-applicationset-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: 05b036506ee0cc28, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
rules:
- {verbs: [get, list, watch, create, update, patch, delete], apiGroups: [argoproj.io], resources: [applications, applicationsets, applicationsets/finalizers]}
- {verbs: [get, patch, update], apiGroups: [argoproj.io], resources: [applicationsets/status]}
- {verbs: [get, list, watch], apiGroups: [argoproj.io], resources: [appprojects]}
- {verbs: [get, list, watch, create, patch], apiGroups: [''], resources: [events]}
- {verbs: [get, list, watch], apiGroups: [''], resources: [configmaps, secrets]}
- {verbs: [create], apiGroups: [coordination.k8s.io], resources: [leases]}
- {verbs: [get, update], apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [58ac56fa.applicationsets.argoproj.io]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-applicationset-controller
  namespace: argocd
  uid: bc5a0b68-5c7f-4dea-8e61-4f6dddcab462
  resourceVersion: '784'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels:
    app.kubernetes.io/component: applicationset-controller
    app.kubernetes.io/name: argocd-applicationset-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: b8f9f206443e8c84, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
subjects: [{kind: ServiceAccount, name: argocd-applicationset-controller, namespace: argocd}]
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argocd-applicationset-controller}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argocd-redis-network-policy
  namespace: argocd
  uid: f19b6357-f775-4576-8d5d-6ede692da965
  resourceVersion: '787'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: redis, app.kubernetes.io/name: argocd-redis, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 0cdec810520713e2, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: argocd-redis}}
  ingress:
  - ports: [{protocol: TCP, port: 6379}]
    from:
    - {podSelector: {matchLabels: {app.kubernetes.io/name: argocd-repo-server}}}
    - {podSelector: {matchLabels: {app.kubernetes.io/name: argocd-application-controller}}}
    - {podSelector: {matchLabels: {app.kubernetes.io/name: argocd-server}}}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argocd-repo-server-network-policy
  namespace: argocd
  uid: 4cd3847d-ba1c-4511-a52a-54747bba4b57
  resourceVersion: '789'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: repo-server, app.kubernetes.io/name: argocd-repo-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 68b628533b762da1, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: argocd-repo-server}}
  ingress:
  - {ports: [{protocol: TCP, port: 8084}]}
  - ports: [{protocol: TCP, port: 8081}]
    from:
    - {podSelector: {matchLabels: {app.kubernetes.io/name: argocd-application-controller}}}
    - {podSelector: {matchLabels: {app.kubernetes.io/name: argocd-server}}}
    - {podSelector: {matchLabels: {app.kubernetes.io/name: argocd-applicationset-controller}}}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argocd-dex-server-network-policy
  namespace: argocd
  uid: a94f4942-d0c7-48ff-b55a-682c58d5edd9
  resourceVersion: '790'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: dex-server, app.kubernetes.io/name: argocd-dex-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 64b01096366ebd1d, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: argocd-dex-server}}
  ingress:
  - {ports: [{protocol: TCP, port: 5558}]}
  - {ports: [{protocol: TCP, port: 5556}, {protocol: TCP, port: 5557}], from: [{podSelector: {matchLabels: {app.kubernetes.io/name: argocd-server}}}]}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argocd-application-controller-network-policy
  namespace: argocd
  uid: d5c317dd-c27b-40fe-a406-6b631217289b
  resourceVersion: '793'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels:
    app.kubernetes.io/component: application-controller
    app.kubernetes.io/name: argocd-application-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: 192b539c294ab47b, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec: {podSelector: {matchLabels: {app.kubernetes.io/name: argocd-application-controller}}, ingress: [{ports: [{protocol: TCP, port: 8082}]}], policyTypes: [Ingress]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argocd-server-network-policy
  namespace: argocd
  uid: e92a0cca-6d91-434b-8a03-64571c204bcd
  resourceVersion: '794'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: server, app.kubernetes.io/name: argocd-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 83abc8dc885350c9, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: argocd-server}}
  ingress: [{ports: [{protocol: TCP, port: 8080}, {protocol: TCP, port: 8083}]}]
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argocd-applicationset-controller-network-policy
  namespace: argocd
  uid: 73d41771-4b70-46bc-aa4d-b999567998af
  resourceVersion: '795'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels:
    app.kubernetes.io/component: applicationset-controller
    app.kubernetes.io/name: argocd-applicationset-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: a71fc60a7341a1d6, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: argocd-applicationset-controller}}
  ingress: [{ports: [{protocol: TCP, port: 7000}, {protocol: TCP, port: 8080}]}]
  policyTypes: [Ingress]
---
apiVersion: v1
kind: Service
metadata:
  name: argocd-redis
  namespace: argocd
  uid: 11af7ce2-7d5a-4b03-94fb-8f08403c7e53
  resourceVersion: '797'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: redis, app.kubernetes.io/name: argocd-redis, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 0612f4d8a0d18232, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  ports: [{name: tcp-redis, protocol: TCP, port: 6379, targetPort: 6379}]
  selector: {app.kubernetes.io/name: argocd-redis}
  clusterIP: 10.96.255.26
  clusterIPs: [10.96.255.26]
  type: ClusterIP
  sessionAffinity: None
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
status: {loadBalancer: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: argocd-repo-server
  namespace: argocd
  uid: e7e45afb-33bb-437f-86e1-0fe93e932832
  resourceVersion: '799'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: repo-server, app.kubernetes.io/name: argocd-repo-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 2ef782d0c0a8d4d9, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  ports: [{name: server, protocol: TCP, port: 8081, targetPort: 8081}, {name: metrics, protocol: TCP, port: 8084, targetPort: 8084}]
  selector: {app.kubernetes.io/name: argocd-repo-server}
  clusterIP: 10.96.90.100
  clusterIPs: [10.96.90.100]
  type: ClusterIP
  sessionAffinity: None
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
status: {loadBalancer: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: argocd-dex-server
  namespace: argocd
  uid: 79c19d42-d14b-4eba-896d-e7d8b91c560f
  resourceVersion: '801'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: dex-server, app.kubernetes.io/name: argocd-dex-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: deb2c2a5e31fcd01, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  ports:
  - {name: http, protocol: TCP, port: 5556, targetPort: 5556}
  - {name: grpc, protocol: TCP, port: 5557, targetPort: 5557}
  - {name: metrics, protocol: TCP, port: 5558, targetPort: 5558}
  selector: {app.kubernetes.io/name: argocd-dex-server}
  clusterIP: 10.96.107.73
  clusterIPs: [10.96.107.73]
  type: ClusterIP
  sessionAffinity: None
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
status: {loadBalancer: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: argocd-metrics
  namespace: argocd
  uid: 2f379e95-acd6-4cbb-8f42-cb416f710bd6
  resourceVersion: '803'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: application-controller, app.kubernetes.io/name: argocd-metrics, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: e3641cca06ed0ef4, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  ports: [{name: metrics, protocol: TCP, port: 8082, targetPort: 8082}]
  selector: {app.kubernetes.io/name: argocd-application-controller}
  clusterIP: 10.96.4.31
  clusterIPs: [10.96.4.31]
  type: ClusterIP
  sessionAffinity: None
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
status: {loadBalancer: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: argocd-server
  namespace: argocd
  uid: 2e0ecc41-62e3-4440-b0d9-d1ed216d8471
  resourceVersion: '805'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: server, app.kubernetes.io/name: argocd-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 8b75beec1ff5184e, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  ports: [{name: http, protocol: TCP, port: 80, targetPort: 8080}, {name: https, protocol: TCP, port: 443, targetPort: 8080}]
  selector: {app.kubernetes.io/name: argocd-server}
  clusterIP: 10.96.124.11
  clusterIPs: [10.96.124.11]
  type: ClusterIP
  sessionAffinity: None
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
status: {loadBalancer: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: argocd-server-metrics
  namespace: argocd
  uid: 072ce57a-40c8-4ecc-b25e-7ab07c5e09dc
  resourceVersion: '807'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: server, app.kubernetes.io/name: argocd-server-metrics, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 61123da1a41294ca, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  ports: [{name: metrics, protocol: TCP, port: 8083, targetPort: 8083}]
  selector: {app.kubernetes.io/name: argocd-server}
  clusterIP: 10.96.94.107
  clusterIPs: [10.96.94.107]
  type: ClusterIP
  sessionAffinity: None
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
status: {loadBalancer: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: argocd-applicationset-controller
  namespace: argocd
  uid: e71fd43a-addd-4b5d-af6e-e3dd28585932
  resourceVersion: '809'
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels:
    app.kubernetes.io/component: applicationset-controller
    app.kubernetes.io/name: argocd-applicationset-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: 52c346b3f60beed6, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  ports: [{name: webhook, protocol: TCP, port: 7000, targetPort: 7000}, {name: metrics, protocol: TCP, port: 8080, targetPort: 8080}]
  selector: {app.kubernetes.io/name: argocd-applicationset-controller}
  clusterIP: 10.96.231.225
  clusterIPs: [10.96.231.225]
  type: ClusterIP
  sessionAffinity: None
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
status: {loadBalancer: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-redis
  namespace: argocd
  uid: 10a69ba3-f254-4fb0-82c1-46638720d45f
  resourceVersion: '864'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: redis, app.kubernetes.io/name: argocd-redis, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 25b40f316b590103, argosy.dev/owned-by: ArgoCDInstance argocd/argocd, deployment.kubernetes.io/revision: '1'}
spec:
  replicas: 1
  selector: {matchLabels: {app.kubernetes.io/name: argocd-redis}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: redis, app.kubernetes.io/name: argocd-redis, app.kubernetes.io/part-of: argocd}
      annotations: {argosy.dev/startup-secrets: ec0e5703f1b80d2c, argosy.dev/startup-settings: 4f53cda18c2baa0c}
    spec:
      containers:
      - name: redis
        image: docker.io/library/redis:8.2.3-alpine
        args: [--save, '', --appendonly, 'no', --requirepass, $(REDIS_PASSWORD)]
        ports: [{name: redis, containerPort: 6379, protocol: TCP}]
        env: [{name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: argocd-redis, key: auth}}}]
        resources: {}
        readinessProbe: {tcpSocket: {port: 6379}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 3}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        imagePullPolicy: IfNotPresent
        securityContext: {capabilities: {drop: [ALL]}, runAsUser: 999, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      nodeSelector: {kubernetes.io/os: linux}
      serviceAccountName: argocd-redis
      serviceAccount: argocd-redis
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      schedulerName: default-scheduler
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 25%, maxSurge: 25%}}
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
status:
  observedGeneration: 1
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
  conditions:
  - type: Available
    status: 'True'
    lastUpdateTime: '2026-12-29T02:38:19Z'
    lastTransitionTime: '2026-12-29T02:38:19Z'
    reason: MinimumReplicasAvailable
    message: Deployment has minimum availability.
  - type: Progressing
    status: 'True'
    lastUpdateTime: '2026-12-29T02:38:19Z'
    lastTransitionTime: '2026-12-29T02:38:18Z'
    reason: NewReplicaSetAvailable
    message: ReplicaSet "argocd-redis-6b65768749" has successfully progressed.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
  namespace: argocd
  uid: 38e0fe8c-008a-4cd7-80ed-67065bf3b51d
  resourceVersion: '943'
  generation: 2
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: repo-server, app.kubernetes.io/name: argocd-repo-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: cb9b363f391d4090, argosy.dev/digest-0bd0e53f: 2a5b13795bc4f314, argosy.dev/owned-by: ArgoCDInstance argocd/argocd, deployment.kubernetes.io/revision: '2'}
spec:
  replicas: 1
  selector: {matchLabels: {app.kubernetes.io/name: argocd-repo-server}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: repo-server, app.kubernetes.io/name: argocd-repo-server, app.kubernetes.io/part-of: argocd}
      annotations: {argosy.dev/startup-secrets: c0c3e8d5ae0f189e, argosy.dev/startup-settings: 4f53cda18c2baa0c}
    spec:
      volumes:
      - {name: argocd-cmd-params-cm, configMap: {name: argocd-cmd-params-cm, items: [{key: reposerver.profile.enabled, path: profiler.enabled}], defaultMode: 420, optional: true}}
      - {name: helm-working-dir, emptyDir: {}}
      - {name: plugins, emptyDir: {}}
      - {name: tmp, emptyDir: {}}
      - {name: ssh-known-hosts, configMap: {name: argocd-ssh-known-hosts-cm, defaultMode: 420}}
      - {name: tls-certs, configMap: {name: argocd-tls-certs-cm, defaultMode: 420}}
      - {name: gpg-keys, configMap: {name: argocd-gpg-keys-cm, defaultMode: 420}}
      - {name: gpg-keyring, emptyDir: {}}
      - name: argocd-repo-server-tls
        secret: {secretName: argocd-repo-server-tls, items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}], defaultMode: 420, optional: true}
      - {name: var-files, emptyDir: {}}
      - {name: plugin-templates-config-5f9b92df, configMap: {name: plugin-templates-7ff25816, defaultMode: 420}}
      - {name: plugin-templates-tmp-9ca7d2ba, emptyDir: {}}
      initContainers:
      - name: copyutil
        image: quay.io/argoproj/argocd:v3.4.3
        command: [/bin/cp, -f, /usr/local/bin/argocd, /var/run/argocd/argocd-cmp-server]
        resources: {}
        volumeMounts: [{name: var-files, mountPath: /var/run/argocd}]
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        imagePullPolicy: IfNotPresent
        securityContext: {capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
      containers:
      - name: argocd-repo-server
        image: quay.io/argoproj/argocd:v3.4.3
        args: [/usr/local/bin/argocd-repo-server]
        ports: [{name: server, containerPort: 8081, protocol: TCP}, {name: metrics, containerPort: 8084, protocol: TCP}]
        env:
        - {name: ARGOCD_DEFAULT_CACHE_EXPIRATION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.default.cache.expiration, optional: true}}}
        - {name: ARGOCD_GIT_LS_REMOTE_PARALLELISM_LIMIT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.git.lsremote.parallelism.limit, optional: true}}}
        - {name: ARGOCD_GIT_MODULES_ENABLED, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.enable.git.submodule, optional: true}}}
        - {name: ARGOCD_GIT_REQUEST_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.git.request.timeout, optional: true}}}
        - {name: ARGOCD_GRPC_MAX_SIZE_MB, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.grpc.max.size, optional: true}}}
        - {name: ARGOCD_HELM_USER_AGENT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.helm.user.agent, optional: true}}}
        - {name: ARGOCD_LOG_FORMAT_TIMESTAMP, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: log.format.timestamp, optional: true}}}
        - {name: ARGOCD_RECONCILIATION_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cm, key: timeout.reconciliation, optional: true}}}
        - {name: ARGOCD_REPO_CACHE_EXPIRATION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.repo.cache.expiration, optional: true}}}
        - {name: ARGOCD_REPO_OTLP_HEADERS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.headers, optional: true}}}
        - {name: ARGOCD_REPO_SERVER_ALLOW_OUT_OF_BOUNDS_SYMLINKS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.allow.oob.symlinks, optional: true}}}
        - name: ARGOCD_REPO_SERVER_DISABLE_HELM_MANIFEST_MAX_EXTRACTED_SIZE
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.disable.helm.manifest.max.extracted.size, optional: true}}
        - name: ARGOCD_REPO_SERVER_DISABLE_OCI_MANIFEST_MAX_EXTRACTED_SIZE
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.disable.oci.manifest.max.extracted.size, optional: true}}
        - {name: ARGOCD_REPO_SERVER_DISABLE_TLS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.disable.tls, optional: true}}}
        - {name: ARGOCD_REPO_SERVER_ENABLE_BUILTIN_GIT_CONFIG, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.enable.builtin.git.config, optional: true}}}
        - name: ARGOCD_REPO_SERVER_HELM_MANIFEST_MAX_EXTRACTED_SIZE
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.helm.manifest.max.extracted.size, optional: true}}
        - {name: ARGOCD_REPO_SERVER_INCLUDE_HIDDEN_DIRECTORIES, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.include.hidden.directories, optional: true}}}
        - {name: ARGOCD_REPO_SERVER_LISTEN_ADDRESS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.listen.address, optional: true}}}
        - {name: ARGOCD_REPO_SERVER_LOGFORMAT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.log.format, optional: true}}}
        - {name: ARGOCD_REPO_SERVER_LOGLEVEL, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.log.level, optional: true}}}
        - name: ARGOCD_REPO_SERVER_MAX_COMBINED_DIRECTORY_MANIFESTS_SIZE
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.max.combined.directory.manifests.size, optional: true}}
        - {name: ARGOCD_REPO_SERVER_METRICS_LISTEN_ADDRESS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.metrics.listen.address, optional: true}}}
        - {name: ARGOCD_REPO_SERVER_OCI_LAYER_MEDIA_TYPES, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.oci.layer.media.types, optional: true}}}
        - name: ARGOCD_REPO_SERVER_OCI_MANIFEST_MAX_EXTRACTED_SIZE
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.oci.manifest.max.extracted.size, optional: true}}
        - {name: ARGOCD_REPO_SERVER_OTLP_ADDRESS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.address, optional: true}}}
        - {name: ARGOCD_REPO_SERVER_OTLP_ATTRS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.attrs, optional: true}}}
        - {name: ARGOCD_REPO_SERVER_OTLP_INSECURE, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.insecure, optional: true}}}
        - {name: ARGOCD_REPO_SERVER_PARALLELISM_LIMIT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.parallelism.limit, optional: true}}}
        - {name: ARGOCD_REPO_SERVER_PLUGIN_TAR_EXCLUSIONS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.plugin.tar.exclusions, optional: true}}}
        - name: ARGOCD_REPO_SERVER_PLUGIN_USE_MANIFEST_GENERATE_PATHS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.plugin.use.manifest.generate.paths, optional: true}}
        - name: ARGOCD_REPO_SERVER_STREAMED_MANIFEST_MAX_EXTRACTED_SIZE
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.streamed.manifest.max.extracted.size, optional: true}}
        - {name: ARGOCD_REPO_SERVER_STREAMED_MANIFEST_MAX_TAR_SIZE, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.streamed.manifest.max.tar.size, optional: true}}}
        - {name: ARGOCD_REVISION_CACHE_LOCK_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.revision.cache.lock.timeout, optional: true}}}
        - {name: ARGOCD_TLS_CIPHERS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.tls.ciphers, optional: true}}}
        - {name: ARGOCD_TLS_MAX_VERSION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.tls.maxversion, optional: true}}}
        - {name: ARGOCD_TLS_MIN_VERSION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.tls.minversion, optional: true}}}
        - {name: GRPC_ENABLE_TXT_SERVICE_CONFIG, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.grpc.enable.txt.service.config, optional: true}}}
        - {name: REDIS_COMPRESSION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: redis.compression, optional: true}}}
        - {name: HELM_CACHE_HOME, value: /helm-working-dir}
        - {name: HELM_CONFIG_HOME, value: /helm-working-dir}
        - {name: HELM_DATA_HOME, value: /helm-working-dir}
        - {name: REDIS_SERVER, value: 'argocd-redis:6379'}
        - {name: REDISDB, value: '0'}
        - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: argocd-redis, key: auth}}}
        resources: {}
        volumeMounts:
        - {name: gpg-keyring, mountPath: /app/config/gpg/keys}
        - {name: gpg-keys, mountPath: /app/config/gpg/source}
        - {name: argocd-repo-server-tls, mountPath: /app/config/reposerver/tls}
        - {name: ssh-known-hosts, mountPath: /app/config/ssh}
        - {name: tls-certs, mountPath: /app/config/tls}
        - {name: helm-working-dir, mountPath: /helm-working-dir}
        - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
        - {name: argocd-cmd-params-cm, mountPath: /home/argocd/params}
        - {name: tmp, mountPath: /tmp}
        livenessProbe: {httpGet: {path: '/healthz?full=true', port: 8084, scheme: HTTP}, initialDelaySeconds: 30, timeoutSeconds: 5, periodSeconds: 30, successThreshold: 1, failureThreshold: 3}
        readinessProbe: {httpGet: {path: /healthz, port: 8084, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 3}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        imagePullPolicy: IfNotPresent
        securityContext: {capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
      - name: plugin-templates-7ff25816
        image: localhost/templates:1.0
        command: [/var/run/argocd/argocd-cmp-server]
        env: [{name: ARGOSY_PLUGIN_DIGEST, value: 8f2c1eb734d1442f}, {name: HOME, value: /tmp}]
        resources: {}
        volumeMounts:
        - {name: var-files, mountPath: /var/run/argocd}
        - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
        - {name: plugin-templates-config-5f9b92df, mountPath: /home/argocd/cmp-server/config}
        - {name: plugin-templates-tmp-9ca7d2ba, mountPath: /tmp}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        imagePullPolicy: IfNotPresent
        securityContext: {capabilities: {drop: [ALL]}, runAsUser: 999, runAsNonRoot: true, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, seccompProfile: {type: RuntimeDefault}}
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      nodeSelector: {kubernetes.io/os: linux}
      serviceAccountName: argocd-repo-server
      serviceAccount: argocd-repo-server
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      schedulerName: default-scheduler
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 25%, maxSurge: 25%}}
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
status:
  observedGeneration: 2
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
  conditions:
  - type: Available
    status: 'True'
    lastUpdateTime: '2026-12-29T02:38:22Z'
    lastTransitionTime: '2026-12-29T02:38:22Z'
    reason: MinimumReplicasAvailable
    message: Deployment has minimum availability.
  - type: Progressing
    status: 'True'
    lastUpdateTime: '2026-12-29T02:38:23Z'
    lastTransitionTime: '2026-12-29T02:38:18Z'
    reason: NewReplicaSetAvailable
    message: ReplicaSet "argocd-repo-server-659b986787" has successfully progressed.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-dex-server
  namespace: argocd
  uid: cb38670a-836b-4d6d-8b9d-b8d99d4cadad
  resourceVersion: '889'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: dex-server, app.kubernetes.io/name: argocd-dex-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: 8a8051ed4d7fc5bd, argosy.dev/owned-by: ArgoCDInstance argocd/argocd, deployment.kubernetes.io/revision: '1'}
spec:
  replicas: 1
  selector: {matchLabels: {app.kubernetes.io/name: argocd-dex-server}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: dex-server, app.kubernetes.io/name: argocd-dex-server, app.kubernetes.io/part-of: argocd}
      annotations: {argosy.dev/startup-secrets: c147090afd6d0c67, argosy.dev/startup-settings: 4f53cda18c2baa0c}
    spec:
      volumes:
      - {name: static-files, emptyDir: {}}
      - {name: dexconfig, emptyDir: {}}
      - name: argocd-dex-server-tls
        secret: {secretName: argocd-dex-server-tls, items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}], defaultMode: 420, optional: true}
      initContainers:
      - name: copyutil
        image: quay.io/argoproj/argocd:v3.4.3
        command: [/bin/cp, -f, /usr/local/bin/argocd, /shared/argocd-dex]
        resources: {}
        volumeMounts: [{name: static-files, mountPath: /shared}]
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        imagePullPolicy: IfNotPresent
        securityContext: {capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
      containers:
      - name: dex
        image: ghcr.io/dexidp/dex:v2.45.0
        command: [/shared/argocd-dex, rundex]
        ports: [{name: http, containerPort: 5556, protocol: TCP}, {name: grpc, containerPort: 5557, protocol: TCP}, {name: metrics, containerPort: 5558, protocol: TCP}]
        env:
        - {name: ARGOCD_DEX_SERVER_DISABLE_TLS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: dexserver.disable.tls, optional: true}}}
        - {name: ARGOCD_DEX_SERVER_LOGFORMAT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: dexserver.log.format, optional: true}}}
        - {name: ARGOCD_DEX_SERVER_LOGLEVEL, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: dexserver.log.level, optional: true}}}
        - {name: ARGOCD_LOG_FORMAT_TIMESTAMP, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: log.format.timestamp, optional: true}}}
        - {name: DEX_CONTINUE_ON_CONNECTOR_FAILURE, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: dexserver.connector.failure.continue, optional: true}}}
        resources: {}
        volumeMounts: [{name: static-files, mountPath: /shared}, {name: argocd-dex-server-tls, mountPath: /tls}, {name: dexconfig, mountPath: /tmp}]
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        imagePullPolicy: IfNotPresent
        securityContext: {capabilities: {drop: [ALL]}, runAsUser: 1001, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      nodeSelector: {kubernetes.io/os: linux}
      serviceAccountName: argocd-dex-server
      serviceAccount: argocd-dex-server
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      schedulerName: default-scheduler
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 25%, maxSurge: 25%}}
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
status:
  observedGeneration: 1
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
  conditions:
  - type: Available
    status: 'True'
    lastUpdateTime: '2026-12-29T02:38:19Z'
    lastTransitionTime: '2026-12-29T02:38:19Z'
    reason: MinimumReplicasAvailable
    message: Deployment has minimum availability.
  - type: Progressing
    status: 'True'
    lastUpdateTime: '2026-12-29T02:38:19Z'
    lastTransitionTime: '2026-12-29T02:38:18Z'
    reason: NewReplicaSetAvailable
    message: ReplicaSet "argocd-dex-server-d5697f7fd" has successfully progressed.
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: argocd-application-controller
  namespace: argocd
  uid: df972e85-7dac-492a-93b0-2d98c220060e
  resourceVersion: '918'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels:
    app.kubernetes.io/component: application-controller
    app.kubernetes.io/name: argocd-application-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: f54c8229fe245d6a, argosy.dev/owned-by: ArgoCDInstance argocd/argocd}
spec:
  replicas: 1
  selector: {matchLabels: {app.kubernetes.io/name: argocd-application-controller}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: application-controller, app.kubernetes.io/name: argocd-application-controller, app.kubernetes.io/part-of: argocd}
      annotations: {argosy.dev/startup-secrets: c0c3e8d5ae0f189e, argosy.dev/startup-settings: b75d7eaebb7f66f0}
    spec:
      volumes:
      - {name: argocd-cmd-params-cm, configMap: {name: argocd-cmd-params-cm, items: [{key: controller.profile.enabled, path: profiler.enabled}], defaultMode: 420, optional: true}}
      - {name: argocd-home, emptyDir: {}}
      - {name: argocd-application-controller-tmp, emptyDir: {}}
      - name: argocd-repo-server-tls
        secret: {secretName: argocd-repo-server-tls, items: [{key: tls.crt, path: tls.crt}, {key: ca.crt, path: ca.crt}], defaultMode: 420, optional: true}
      containers:
      - name: argocd-application-controller
        image: quay.io/argoproj/argocd:v3.4.3
        args: [/usr/local/bin/argocd-application-controller]
        workingDir: /home/argocd
        ports: [{name: metrics, containerPort: 8082, protocol: TCP}]
        env:
        - {name: ARGOCD_APPLICATION_CONTROLLER_COMMIT_SERVER, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: commit.server, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_KUBECTL_PARALLELISM_LIMIT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.kubectl.parallelism.limit, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_LOGFORMAT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.log.format, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_LOGLEVEL, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.log.level, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_METRICS_CACHE_EXPIRATION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.metrics.cache.expiration, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_OPERATION_PROCESSORS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.operation.processors, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_OTLP_ADDRESS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.address, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_OTLP_ATTRS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.attrs, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_OTLP_HEADERS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.headers, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_OTLP_INSECURE, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.insecure, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_PERSIST_RESOURCE_HEALTH, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.resource.health.persist, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER_PLAINTEXT, value: 'false'}
        - {name: ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER_STRICT_TLS, value: 'false'}
        - name: ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER_TIMEOUT_SECONDS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.repo.server.timeout.seconds, optional: true}}
        - name: ARGOCD_APPLICATION_CONTROLLER_SELF_HEAL_BACKOFF_CAP_SECONDS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.self.heal.backoff.cap.seconds, optional: true}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_SELF_HEAL_BACKOFF_FACTOR, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.self.heal.backoff.factor, optional: true}}}
        - name: ARGOCD_APPLICATION_CONTROLLER_SELF_HEAL_BACKOFF_TIMEOUT_SECONDS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.self.heal.backoff.timeout.seconds, optional: true}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_SELF_HEAL_TIMEOUT_SECONDS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.self.heal.timeout.seconds, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_SERVER_SIDE_DIFF, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.diff.server.side, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_STATUS_PROCESSORS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.status.processors, optional: true}}}
        - {name: ARGOCD_APPLICATION_CONTROLLER_SYNC_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.sync.timeout.seconds, optional: true}}}
        - {name: ARGOCD_APPLICATION_NAMESPACES, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: application.namespaces, optional: true}}}
        - {name: ARGOCD_APP_STATE_CACHE_EXPIRATION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.app.state.cache.expiration, optional: true}}}
        - name: ARGOCD_CLUSTER_CACHE_BATCH_EVENTS_PROCESSING
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.cluster.cache.batch.events.processing, optional: true}}
        - name: ARGOCD_CLUSTER_CACHE_EVENTS_PROCESSING_INTERVAL
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.cluster.cache.events.processing.interval, optional: true}}
        - {name: ARGOCD_CONTROLLER_SHARDING_ALGORITHM, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.sharding.algorithm, optional: true}}}
        - {name: ARGOCD_DEFAULT_CACHE_EXPIRATION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.default.cache.expiration, optional: true}}}
        - {name: ARGOCD_HARD_RECONCILIATION_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cm, key: timeout.hard.reconciliation, optional: true}}}
        - {name: ARGOCD_HYDRATOR_ENABLED, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: hydrator.enabled, optional: true}}}
        - {name: ARGOCD_IGNORE_NORMALIZER_JQ_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.ignore.normalizer.jq.timeout, optional: true}}}
        - {name: ARGOCD_K8SCLIENT_RETRY_BASE_BACKOFF, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.k8sclient.retry.base.backoff, optional: true}}}
        - {name: ARGOCD_K8SCLIENT_RETRY_MAX, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.k8sclient.retry.max, optional: true}}}
        - {name: ARGOCD_K8S_CLIENT_BURST, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.k8s.client.burst, optional: true}}}
        - {name: ARGOCD_K8S_CLIENT_MAX_IDLE_CONNECTIONS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.k8s.client.max.idle.connections, optional: true}}}
        - {name: ARGOCD_K8S_CLIENT_QPS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.k8s.client.qps, optional: true}}}
        - {name: ARGOCD_K8S_TCP_IDLE_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.k8s.tcp.idle.timeout, optional: true}}}
        - {name: ARGOCD_K8S_TCP_KEEPALIVE, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.k8s.tcp.keepalive, optional: true}}}
        - {name: ARGOCD_K8S_TCP_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.k8s.tcp.timeout, optional: true}}}
        - {name: ARGOCD_K8S_TLS_HANDSHAKE_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.k8s.tls.handshake.timeout, optional: true}}}
        - {name: ARGOCD_LOG_FORMAT_TIMESTAMP, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: log.format.timestamp, optional: true}}}
        - {name: ARGOCD_RECONCILIATION_JITTER, valueFrom: {configMapKeyRef: {name: argocd-cm, key: timeout.reconciliation.jitter, optional: true}}}
        - {name: ARGOCD_RECONCILIATION_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cm, key: timeout.reconciliation, optional: true}}}
        - {name: ARGOCD_REPO_ERROR_GRACE_PERIOD_SECONDS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.repo.error.grace.period.seconds, optional: true}}}
        - {name: ARGOCD_SYNC_WAVE_DELAY, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.sync.wave.delay.seconds, optional: true}}}
        - {name: GRPC_ENABLE_TXT_SERVICE_CONFIG, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.grpc.enable.txt.service.config, optional: true}}}
        - {name: REDIS_COMPRESSION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: redis.compression, optional: true}}}
        - {name: ARGOCD_CONTROLLER_REPLICAS, value: '1'}
        - {name: KUBECACHEDIR, value: /tmp/kubecache}
        - {name: ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER, value: 'argocd-repo-server:8081'}
        - {name: REDIS_SERVER, value: 'argocd-redis:6379'}
        - {name: REDISDB, value: '0'}
        - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: argocd-redis, key: auth}}}
        resources: {}
        volumeMounts:
        - {name: argocd-repo-server-tls, mountPath: /app/config/controller/tls}
        - {name: argocd-home, mountPath: /home/argocd}
        - {name: argocd-cmd-params-cm, mountPath: /home/argocd/params}
        - {name: argocd-application-controller-tmp, mountPath: /tmp}
        readinessProbe: {httpGet: {path: /healthz, port: 8082, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 3}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        imagePullPolicy: IfNotPresent
        securityContext: {capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      nodeSelector: {kubernetes.io/os: linux}
      serviceAccountName: argocd-application-controller
      serviceAccount: argocd-application-controller
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      schedulerName: default-scheduler
  serviceName: argocd-application-controller
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}
  revisionHistoryLimit: 10
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
status:
  observedGeneration: 1
  replicas: 1
  readyReplicas: 1
  currentReplicas: 1
  updatedReplicas: 1
  currentRevision: argocd-application-controller-d8796fb5b
  updateRevision: argocd-application-controller-d8796fb5b
  collisionCount: 0
  availableReplicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-server
  namespace: argocd
  uid: 5b6ea75d-2ce5-4224-94d0-d32302ef53e3
  resourceVersion: '949'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:18Z'
  labels: {app.kubernetes.io/component: server, app.kubernetes.io/name: argocd-server, app.kubernetes.io/part-of: argocd, argosy.dev/owner: cc76d61ba815242b23673fde8d911379}
  annotations: {argosy.dev/digest: c0e52a4bd4a69dba, argosy.dev/owned-by: ArgoCDInstance argocd/argocd, deployment.kubernetes.io/revision: '1'}
spec:
  replicas: 1
  selector: {matchLabels: {app.kubernetes.io/name: argocd-server}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: server, app.kubernetes.io/name: argocd-server, app.kubernetes.io/part-of: argocd}
      annotations: {argosy.dev/startup-secrets: d51413800a845658, argosy.dev/startup-settings: 4f53cda18c2baa0c}
    spec:
      volumes:
      - {name: argocd-cmd-params-cm, configMap: {name: argocd-cmd-params-cm, items: [{key: server.profile.enabled, path: profiler.enabled}], defaultMode: 420, optional: true}}
      - {name: plugins-home, emptyDir: {}}
      - {name: tmp, emptyDir: {}}
      - {name: ssh-known-hosts, configMap: {name: argocd-ssh-known-hosts-cm, defaultMode: 420}}
      - {name: tls-certs, configMap: {name: argocd-tls-certs-cm, defaultMode: 420}}
      - name: argocd-repo-server-tls
        secret: {secretName: argocd-repo-server-tls, items: [{key: tls.crt, path: tls.crt}, {key: ca.crt, path: ca.crt}], defaultMode: 420, optional: true}
      - name: argocd-dex-server-tls
        secret: {secretName: argocd-dex-server-tls, items: [{key: tls.crt, path: tls.crt}, {key: ca.crt, path: ca.crt}], defaultMode: 420, optional: true}
      containers:
      - name: argocd-server
        image: quay.io/argoproj/argocd:v3.4.3
        args: [/usr/local/bin/argocd-server]
        ports: [{name: server, containerPort: 8080, protocol: TCP}, {name: metrics, containerPort: 8083, protocol: TCP}]
        env:
        - {name: ARGOCD_API_CONTENT_TYPES, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.api.content.types, optional: true}}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_ALLOWED_SCM_PROVIDERS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.allowed.scm.providers, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_GITHUB_API_METRICS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.enable.github.api.metrics, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.enable.new.git.file.globbing, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_SCM_PROVIDERS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.enable.scm.providers, optional: true}}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_SCM_ROOT_CA_PATH, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.scm.root.ca.path, optional: true}}}
        - {name: ARGOCD_APPLICATION_NAMESPACES, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: application.namespaces, optional: true}}}
        - {name: ARGOCD_APP_STATE_CACHE_EXPIRATION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.app.state.cache.expiration, optional: true}}}
        - {name: ARGOCD_DEFAULT_CACHE_EXPIRATION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.default.cache.expiration, optional: true}}}
        - {name: ARGOCD_HYDRATOR_ENABLED, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: hydrator.enabled, optional: true}}}
        - {name: ARGOCD_K8SCLIENT_RETRY_BASE_BACKOFF, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.k8sclient.retry.base.backoff, optional: true}}}
        - {name: ARGOCD_K8SCLIENT_RETRY_MAX, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.k8sclient.retry.max, optional: true}}}
        - {name: ARGOCD_K8S_CLIENT_BURST, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.k8s.client.burst, optional: true}}}
        - {name: ARGOCD_K8S_CLIENT_MAX_IDLE_CONNECTIONS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.k8s.client.max.idle.connections, optional: true}}}
        - {name: ARGOCD_K8S_CLIENT_QPS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.k8s.client.qps, optional: true}}}
        - {name: ARGOCD_K8S_TCP_IDLE_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.k8s.tcp.idle.timeout, optional: true}}}
        - {name: ARGOCD_K8S_TCP_KEEPALIVE, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.k8s.tcp.keepalive, optional: true}}}
        - {name: ARGOCD_K8S_TCP_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.k8s.tcp.timeout, optional: true}}}
        - {name: ARGOCD_K8S_TLS_HANDSHAKE_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.k8s.tls.handshake.timeout, optional: true}}}
        - {name: ARGOCD_MAX_COOKIE_NUMBER, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.http.cookie.maxnumber, optional: true}}}
        - {name: ARGOCD_SERVER_BASEHREF, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.basehref, optional: true}}}
        - {name: ARGOCD_SERVER_CONNECTION_STATUS_CACHE_EXPIRATION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.connection.status.cache.expiration, optional: true}}}
        - {name: ARGOCD_SERVER_CONTENT_SECURITY_POLICY, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.content.security.policy, optional: true}}}
        - {name: ARGOCD_SERVER_DEX_SERVER_PLAINTEXT, value: 'false'}
        - {name: ARGOCD_SERVER_DEX_SERVER_STRICT_TLS, value: 'false'}
        - {name: ARGOCD_SERVER_DISABLE_AUTH, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.disable.auth, optional: true}}}
        - {name: ARGOCD_SERVER_ENABLE_GZIP, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.enable.gzip, optional: true}}}
        - {name: ARGOCD_SERVER_ENABLE_PROXY_EXTENSION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.enable.proxy.extension, optional: true}}}
        - {name: ARGOCD_SERVER_INSECURE, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.insecure, optional: true}}}
        - {name: ARGOCD_SERVER_LISTEN_ADDRESS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.listen.address, optional: true}}}
        - {name: ARGOCD_SERVER_LOGFORMAT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.log.format, optional: true}}}
        - {name: ARGOCD_SERVER_LOG_LEVEL, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.log.level, optional: true}}}
        - {name: ARGOCD_SERVER_METRICS_LISTEN_ADDRESS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.metrics.listen.address, optional: true}}}
        - {name: ARGOCD_SERVER_OIDC_CACHE_EXPIRATION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.oidc.cache.expiration, optional: true}}}
        - {name: ARGOCD_SERVER_OTLP_ADDRESS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.address, optional: true}}}
        - {name: ARGOCD_SERVER_OTLP_ATTRS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.attrs, optional: true}}}
        - {name: ARGOCD_SERVER_OTLP_HEADERS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.headers, optional: true}}}
        - {name: ARGOCD_SERVER_OTLP_INSECURE, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: otlp.insecure, optional: true}}}
        - {name: ARGOCD_SERVER_REPO_SERVER_PLAINTEXT, value: 'false'}
        - {name: ARGOCD_SERVER_REPO_SERVER_STRICT_TLS, value: 'false'}
        - {name: ARGOCD_SERVER_REPO_SERVER_TIMEOUT_SECONDS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.repo.server.timeout.seconds, optional: true}}}
        - {name: ARGOCD_SERVER_ROOTPATH, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.rootpath, optional: true}}}
        - {name: ARGOCD_SERVER_STATIC_ASSETS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.staticassets, optional: true}}}
        - {name: ARGOCD_SERVER_WEBHOOK_PARALLELISM_LIMIT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.webhook.parallelism.limit, optional: true}}}
        - {name: ARGOCD_SERVER_X_FRAME_OPTIONS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.x.frame.options, optional: true}}}
        - {name: ARGOCD_SYNC_WITH_REPLACE_ALLOWED, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.sync.replace.allowed, optional: true}}}
        - {name: ARGOCD_TLS_CIPHERS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.tls.ciphers, optional: true}}}
        - {name: ARGOCD_TLS_MAX_VERSION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.tls.maxversion, optional: true}}}
        - {name: ARGOCD_TLS_MIN_VERSION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.tls.minversion, optional: true}}}
        - {name: GRPC_ENABLE_TXT_SERVICE_CONFIG, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: server.grpc.enable.txt.service.config, optional: true}}}
        - {name: REDIS_COMPRESSION, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: redis.compression, optional: true}}}
        - {name: ARGOCD_SERVER_REPO_SERVER, value: 'argocd-repo-server:8081'}
        - {name: REDIS_SERVER, value: 'argocd-redis:6379'}
        - {name: REDISDB, value: '0'}
        - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: argocd-redis, key: auth}}}
        - {name: ARGOCD_SERVER_DEX_SERVER, value: 'argocd-dex-server:5556'}
        resources: {}
        volumeMounts:
        - {name: argocd-dex-server-tls, mountPath: /app/config/dex/tls}
        - {name: argocd-repo-server-tls, mountPath: /app/config/server/tls}
        - {name: ssh-known-hosts, mountPath: /app/config/ssh}
        - {name: tls-certs, mountPath: /app/config/tls}
        - {name: plugins-home, mountPath: /home/argocd}
        - {name: argocd-cmd-params-cm, mountPath: /home/argocd/params}
        - {name: tmp, mountPath: /tmp}
        livenessProbe: {httpGet: {path: '/healthz?full=true', port: 8080, scheme: HTTP}, initialDelaySeconds: 30, timeoutSeconds: 5, periodSeconds: 30, successThreshold: 1, failureThreshold: 3}
        readinessProbe: {httpGet: {path: /healthz, port: 8080, scheme: HTTP}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 3}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        imagePullPolicy: IfNotPresent
        securityContext: {capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      nodeSelector: {kubernetes.io/os: linux}
      serviceAccountName: argocd-server
      serviceAccount: argocd-server
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      schedulerName: default-scheduler
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 25%, maxSurge: 25%}}
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
status:
  observedGeneration: 1
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
  conditions:
  - type: Available
    status: 'True'
    lastUpdateTime: '2026-12-29T02:38:23Z'
    lastTransitionTime: '2026-12-29T02:38:23Z'
    reason: MinimumReplicasAvailable
    message: Deployment has minimum availability.
  - type: Progressing
    status: 'True'
    lastUpdateTime: '2026-12-29T02:38:23Z'
    lastTransitionTime: '2026-12-29T02:38:19Z'
    reason: NewReplicaSetAvailable
    message: ReplicaSet "argocd-server-6556fddcb9" has successfully progressed.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-applicationset-controller
  namespace: argocd
  uid: b833a255-4483-4e75-9a04-5777c587b479
  resourceVersion: '932'
  generation: 1
  creationTimestamp: '2026-12-29T02:38:19Z'
  labels:
    app.kubernetes.io/component: applicationset-controller
    app.kubernetes.io/name: argocd-applicationset-controller
    app.kubernetes.io/part-of: argocd
    argosy.dev/owner: cc76d61ba815242b23673fde8d911379
  annotations: {argosy.dev/digest: c1af599e22534cf7, argosy.dev/owned-by: ArgoCDInstance argocd/argocd, deployment.kubernetes.io/revision: '1'}
spec:
  replicas: 1
  selector: {matchLabels: {app.kubernetes.io/name: argocd-applicationset-controller}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: applicationset-controller, app.kubernetes.io/name: argocd-applicationset-controller, app.kubernetes.io/part-of: argocd}
      annotations: {argosy.dev/startup-secrets: c147090afd6d0c67, argosy.dev/startup-settings: 4f53cda18c2baa0c}
    spec:
      volumes:
      - name: argocd-cmd-params-cm
        configMap: {name: argocd-cmd-params-cm, items: [{key: applicationsetcontroller.profile.enabled, path: profiler.enabled}], defaultMode: 420, optional: true}
      - {name: tmp, emptyDir: {}}
      - {name: ssh-known-hosts, configMap: {name: argocd-ssh-known-hosts-cm, defaultMode: 420}}
      - {name: tls-certs, configMap: {name: argocd-tls-certs-cm, defaultMode: 420}}
      - {name: gpg-keys, configMap: {name: argocd-gpg-keys-cm, defaultMode: 420}}
      - {name: gpg-keyring, emptyDir: {}}
      - name: argocd-repo-server-tls
        secret: {secretName: argocd-repo-server-tls, items: [{key: tls.crt, path: tls.crt}, {key: ca.crt, path: ca.crt}], defaultMode: 420, optional: true}
      containers:
      - name: argocd-applicationset-controller
        image: quay.io/argoproj/argocd:v3.4.3
        args: [/usr/local/bin/argocd-applicationset-controller]
        ports: [{name: webhook, containerPort: 7000, protocol: TCP}, {name: metrics, containerPort: 8080, protocol: TCP}]
        env:
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_ALLOWED_SCM_PROVIDERS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.allowed.scm.providers, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_CONCURRENT_RECONCILIATIONS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.concurrent.reconciliations.max, optional: true}}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_DEBUG, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.debug, optional: true}}}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_DRY_RUN, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.dryrun, optional: true}}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_GITHUB_API_METRICS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.enable.github.api.metrics, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_LEADER_ELECTION
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.enable.leader.election, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.enable.new.git.file.globbing, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_POLICY_OVERRIDE
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.enable.policy.override, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.enable.progressive.syncs, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_SCM_PROVIDERS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.enable.scm.providers, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_GLOBAL_PRESERVED_ANNOTATIONS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.global.preserved.annotations, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_GLOBAL_PRESERVED_LABELS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.global.preserved.labels, optional: true}}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_LOGFORMAT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.log.format, optional: true}}}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_LOGLEVEL, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.log.level, optional: true}}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_MAX_RESOURCES_STATUS_COUNT
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.status.max.resources.count, optional: true}}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_NAMESPACES, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.namespaces, optional: true}}}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_POLICY, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.policy, optional: true}}}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER_PLAINTEXT, value: 'false'}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER_STRICT_TLS, value: 'false'}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER_TIMEOUT_SECONDS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.repo.server.timeout.seconds, optional: true}}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_REQUEUE_AFTER, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.requeue.after, optional: true}}}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_SCM_ROOT_CA_PATH, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.scm.root.ca.path, optional: true}}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_TOKENREF_STRICT_MODE
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.enable.tokenref.strict.mode, optional: true}}
        - name: ARGOCD_APPLICATIONSET_CONTROLLER_WEBHOOK_PARALLELISM_LIMIT
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.webhook.parallelism.limit, optional: true}}
        - {name: ARGOCD_GIT_MODULES_ENABLED, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.enable.git.submodule, optional: true}}}
        - {name: ARGOCD_K8S_CLIENT_BURST, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.k8s.client.burst, optional: true}}}
        - name: ARGOCD_K8S_CLIENT_MAX_IDLE_CONNECTIONS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.k8s.client.max.idle.connections, optional: true}}
        - {name: ARGOCD_K8S_CLIENT_QPS, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.k8s.client.qps, optional: true}}}
        - {name: ARGOCD_K8S_TCP_IDLE_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.k8s.tcp.idle.timeout, optional: true}}}
        - {name: ARGOCD_K8S_TCP_KEEPALIVE, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.k8s.tcp.keepalive, optional: true}}}
        - {name: ARGOCD_K8S_TCP_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.k8s.tcp.timeout, optional: true}}}
        - {name: ARGOCD_K8S_TLS_HANDSHAKE_TIMEOUT, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.k8s.tls.handshake.timeout, optional: true}}}
        - {name: ARGOCD_LOG_FORMAT_TIMESTAMP, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: log.format.timestamp, optional: true}}}
        - {name: GRPC_ENABLE_TXT_SERVICE_CONFIG, valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: applicationsetcontroller.grpc.enable.txt.service.config, optional: true}}}
        - {name: NAMESPACE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}}
        - {name: ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER, value: 'argocd-repo-server:8081'}
        resources: {}
        volumeMounts:
        - {name: gpg-keyring, mountPath: /app/config/gpg/keys}
        - {name: gpg-keys, mountPath: /app/config/gpg/source}
        - {name: argocd-repo-server-tls, mountPath: /app/config/reposerver/tls}
        - {name: ssh-known-hosts, mountPath: /app/config/ssh}
        - {name: tls-certs, mountPath: /app/config/tls}
        - {name: argocd-cmd-params-cm, mountPath: /home/argocd/params}
        - {name: tmp, mountPath: /tmp}
        readinessProbe: {tcpSocket: {port: 8080}, timeoutSeconds: 5, periodSeconds: 5, successThreshold: 1, failureThreshold: 3}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        imagePullPolicy: IfNotPresent
        securityContext: {capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      nodeSelector: {kubernetes.io/os: linux}
      serviceAccountName: argocd-applicationset-controller
      serviceAccount: argocd-applicationset-controller
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      schedulerName: default-scheduler
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 25%, maxSurge: 25%}}
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
status:
  observedGeneration: 1
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
  conditions:
  - type: Available
    status: 'True'
    lastUpdateTime: '2026-12-29T02:38:22Z'
    lastTransitionTime: '2026-12-29T02:38:22Z'
    reason: MinimumReplicasAvailable
    message: Deployment has minimum availability.
  - type: Progressing
    status: 'True'
    lastUpdateTime: '2026-12-29T02:38:22Z'
    lastTransitionTime: '2026-12-29T02:38:19Z'
    reason: NewReplicaSetAvailable
    message: ReplicaSet "argocd-applicationset-controller-7b997d6d98" has successfully progressed.
---
apiVersion: v1
kind: Namespace
metadata: {name: argocd, uid: 1ed99138-1e60-473b-b361-174edf78a289, resourceVersion: '688', creationTimestamp: '2026-12-29T02:38:14Z', labels: {kubernetes.io/metadata.name: argocd}}
spec: {finalizers: [kubernetes]}
status: {phase: Active}
