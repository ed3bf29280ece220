# Defines a cluster-scoped kind: one XService becomes a namespace and an app for each stage.
apiVersion: argosy.dev/v1
kind: Blueprint
metadata:
  name: service
spec:
  defines:
    group: platform.example.com
    kind: XService
    scope: Cluster
    schema:
      type: object
      required: [team, repoURL, stages]
      properties:
        team: {type: string}
        repoURL: {type: string}
        stages: {type: array, items: {type: string}}
        deploy: {type: boolean, default: true}
    columns:
      - {name: Team, jsonPath: .spec.team}
  resources:
    - forEach: {stage: "${spec.stages}"}
      template:
        apiVersion: argosy.dev/v1
        kind: XNamespace
        metadata: {name: "${metadata.name}-${stage}"}
        spec:
          owner: {team: "${spec.team}", email: "${spec.team}@example.com"}
          roles: "${{spec.team: stage == 'prod' ? 'view' : 'edit'}}"
    - forEach: {stage: "${spec.stages}"}
      when: "${spec.deploy}"
      template:
        apiVersion: argosy.dev/v1
        kind: XArgoApp
        metadata: {name: "${metadata.name}-${stage}"}
        spec:
          source: {repoURL: "${spec.repoURL}", path: "deploy/${stage}"}
---
# The operator's rights on the new kind.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argosy-xservice
  labels: {argosy.dev/aggregate-to-operator: "true"}
rules:
  - apiGroups: [platform.example.com]
    resources: [xservices, xservices/status]
    verbs: [get, list, watch, patch]
---
apiVersion: platform.example.com/v1
kind: XService
metadata:
  name: search
spec:
  team: discovery
  repoURL: https://git.example.com/discovery/search.git
  stages: [dev, prod]
