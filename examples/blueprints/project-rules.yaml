# Patches what Argosy makes: rules on every app's project, and a label and a pull secret in every namespace.
apiVersion: argosy.dev/v1
kind: Blueprint
metadata:
  name: project-rules
spec:
  extends: XArgoApp              # no selector: a team writes its own labels, and could drop one
  parameters:
    type: object
    properties:
      ciGroup: {type: string}
  patches:
    - target: {kind: AppProject}
      merge:
        spec:
          syncWindows: [{kind: deny, schedule: "0 16 * * 5", duration: 64h, applications: ["*"]}]
          signatureKeys: [{keyID: 0123456789ABCDEF}]
    - target: {kind: AppProject}
      when: ${has(spec.parameters.ciGroup)}
      merge:
        spec:
          roles:
            - name: ci
              groups: ["${spec.parameters.ciGroup}"]
              policies:
                - p, proj:${metadata.name}:ci, applications, get, ${metadata.name}/*, allow
                - p, proj:${metadata.name}:ci, applications, sync, ${metadata.name}/*, allow
---
apiVersion: argosy.dev/v1
kind: Blueprint
metadata:
  name: registry
spec:
  extends: XNamespace
  patches:
    - target: {kind: Namespace}
      merge:
        metadata:
          labels: {example.com/registry: internal}
    - target: {kind: ServiceAccount, name: default}
      merge:
        imagePullSecrets: [{name: registry}]
---
apiVersion: argosy.dev/v1
kind: XNamespace
metadata: {name: ledger}
spec:
  owner: {team: accounting, email: accounting@example.com}
---
apiVersion: argosy.dev/v1
kind: XArgoApp
metadata: {name: ledger}
spec:
  source: {repoURL: https://git.example.com/accounting/ledger.git, path: deploy}
  roles: {accounting: admin}
  parameters: {ciGroup: accounting-ci}
