# Extends a built-in kind: every team's namespace gets a card that says who answers for it.
apiVersion: argosy.dev/v1
kind: Blueprint
metadata:
  name: owner-card
spec:
  extends: XNamespace
  parameters:
    type: object
    properties:
      pager: {type: string, maxLength: 100}
      tier: {type: string, enum: [gold, silver, bronze], default: bronze}
  resources:
    - template:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: owner, namespace: "${metadata.name}"}
        data:
          team: "${spec.owner.team}"
          contact: "mailto:${spec.owner.email}"
          tier: "${spec.parameters.tier}"
          pager: "${spec.parameters.?pager}"   # left out where it is not set
---
apiVersion: argosy.dev/v1
kind: XNamespace
metadata:
  name: billing
spec:
  owner: {team: finance, email: finance@example.com}
  parameters: {tier: gold}
