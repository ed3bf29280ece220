# Defines a claim for a database of another operator. Its address flows into a ConfigMap and the claim's status.
apiVersion: argosy.dev/v1
kind: Blueprint
metadata:
  name: database
spec:
  defines:
    group: platform.example.com
    kind: XDatabase
    schema:
      type: object
      properties:
        size: {type: string, default: 10Gi}
    status:
      endpoint: ${resources.db.status.endpoint}
    columns: [{name: Endpoint, jsonPath: .status.endpoint}]
  resources:
    - id: db
      readyWhen: ${self.status.phase == 'Running'}
      failedWhen: ${self.status.phase == 'Failed'}
      message: ${self.status.message}
      template:
        apiVersion: db.example.com/v1
        kind: Postgres
        metadata: {name: "${metadata.name}"}
        spec: {storage: "${spec.size}"}
    - id: address                # it reads db, so it is made once db is ready
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: "${metadata.name}-address"}
        data: {host: "${resources.db.status.endpoint}"}
    - dependsOn: [address]       # an order without a value
      template:
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: "${metadata.name}-client"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argosy-xdatabase
  labels: {argosy.dev/aggregate-to-operator: "true"}
rules:
  - apiGroups: [platform.example.com]
    resources: [xdatabases, xdatabases/status]
    verbs: [get, list, watch, patch]
  - apiGroups: [db.example.com]
    resources: [postgreses]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: platform.example.com/v1
kind: XDatabase
metadata: {name: orders, namespace: shop}
spec: {size: 20Gi}
