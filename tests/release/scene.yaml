# A resource of every kind but the fleet's, which scene.py makes.
apiVersion: argosy.dev/v1
kind: Platform
metadata: {name: default}
spec: {}
---
# Given, not generated: Pod templates hold a digest of these two values, which must fit the recorded ones.
apiVersion: v1
kind: Secret
metadata: {name: argocd-secret, namespace: argocd, annotations: {argosy.dev/adopt: "true"}}
stringData: {server.secretkey: made-up}
---
apiVersion: v1
kind: Secret
metadata: {name: argocd-redis, namespace: argocd, annotations: {argosy.dev/adopt: "true"}}
stringData: {auth: made-up}
---
apiVersion: argosy.dev/v1
kind: ArgoCDInstance
metadata: {name: argocd, namespace: argocd}
spec: {scope: Cluster}
---
apiVersion: v1
kind: Secret
metadata: {name: git, namespace: argocd}
stringData: {token: made-up}
---
apiVersion: argosy.dev/v1
kind: Repository
metadata: {name: private, namespace: argocd}
spec:
  url: https://127.0.0.1:1/private.git
  auth: {basic: {username: deploy, passwordSecretRef: {name: git, key: token}}}
---
apiVersion: argosy.dev/v1
kind: RepositoryCredentials
metadata: {name: teams, namespace: argocd}
spec:
  urlPrefix: https://127.0.0.1:1/teams/
  auth: {basic: {username: deploy, passwordSecretRef: {name: git, key: token}}}
---
apiVersion: argosy.dev/v1
kind: CustomHealthCheck
metadata: {name: widgets, namespace: argocd}
spec:
  group: "*.example.com"
  kind: Widget
  lua: return {status = "Healthy"}
---
apiVersion: argosy.dev/v1
kind: ArgoCDConfig
metadata: {name: main, namespace: argocd}
spec:
  ui: {banner: {content: Hello}}
  accounts: {ci: {capabilities: [apiKey]}}
  rbac: {groups: {platform: admin}}
  parameters: {controller: {statusProcessors: 10}}
---
apiVersion: argosy.dev/v1
kind: ConfigManagementPlugin
metadata: {name: templates, namespace: argocd}
spec:
  image: localhost/templates:1.0
  discover: {fileName: "*.tmpl"}
  generate: {command: [sh, -c, "cat *.tmpl"]}
---
apiVersion: argosy.dev/v1
kind: ClusterDiscovery
metadata: {name: labelled, namespace: argocd}
spec:
  namespaces: [argocd]
  secrets: {matchLabels: {discover: me}}
---
apiVersion: argosy.dev/v1
kind: Blueprint
metadata: {name: owner-card}
spec:
  extends: XNamespace
  resources:
    - template:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: owner, namespace: "${metadata.name}"}
        data: {team: "${spec.owner.team}"}
---
apiVersion: argosy.dev/v1
kind: XNamespace
metadata: {name: shop}
spec:
  owner: {team: payments, email: payments@example.com}
  roles: {payments-dev: edit}
---
apiVersion: argosy.dev/v1
kind: XArgoApp
metadata: {name: shop}
spec:
  roles: {payments-dev: edit}
  source: {repoURL: $repository, targetRevision: 1.0.0, path: .}
