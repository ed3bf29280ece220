# Defines a namespaced kind over another operator's: a team asks for buckets, and gets them with their names.
apiVersion: argosy.dev/v1
kind: Blueprint
metadata:
  name: storage
spec:
  defines:
    group: platform.example.com
    kind: XStorage
    scope: Namespaced
    schema:
      type: object
      required: [buckets]
      properties:
        buckets:
          type: object
          maxProperties: 10
          additionalProperties:
            type: object
            properties:
              regions: {type: array, maxItems: 3, items: {type: string, enum: [eu, us, ap]}, default: [eu]}
              public: {type: boolean, default: false}
              expireDays: {type: integer, minimum: 1}
            x-kubernetes-validations:
              - rule: "!self.public || has(self.expireDays)"
                message: a public bucket needs expireDays
  resources:
    - forEach:
        bucket: "${spec.buckets}"
        region: "${bucket.value.regions}"
      readyWhen: "${self.status.state == 'Available'}"
      deletionPolicy: Retain   # it holds the team's data
      template:
        apiVersion: cloud.example.com/v1
        kind: Bucket
        metadata: {name: "${metadata.name}-${bucket.key}-${region}"}
        spec:
          region: "${region}"
          public: "${bucket.value.public}"
          expireDays: "${bucket.value.?expireDays}"
    - forEach: {bucket: "${spec.buckets}"}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: "${metadata.name}-${bucket.key}"}
        data:
          "${bucket.key.upperAscii().replace('-', '_')}_BUCKETS": >-
            ${bucket.value.regions.map(r, [metadata.name, bucket.key, r].join('-')).join(',')}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argosy-xstorage
  labels: {argosy.dev/aggregate-to-operator: "true"}
rules:
  - apiGroups: [platform.example.com]
    resources: [xstorages, xstorages/status]
    verbs: [get, list, watch, patch]
  - apiGroups: [cloud.example.com]
    resources: [buckets]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: platform.example.com/v1
kind: XStorage
metadata: {name: files, namespace: billing}
spec:
  buckets:
    invoices: {regions: [eu, us]}
    exports: {public: true, expireDays: 7}
