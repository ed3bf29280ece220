# Values are readable in git, in the Application and in Argo CD, so they hold only the secret's name.
# On each cluster the External Secrets Operator fetches that cluster's own key, with its own identity.
apiVersion: argosy.dev/v1
kind: FleetComponent
metadata: {name: external-secrets, namespace: argocd}
spec:
  source:
    repoURL: https://git.example.com/platform/fleet.git
    path: external-secrets # the operator, and a ClusterSecretStore named "vault"
    targetRevision: v1.4.0
---
apiVersion: argosy.dev/v1
kind: FleetComponent
metadata: {name: log-agent, namespace: argocd}
spec:
  dependsOn: [external-secrets]
  source:
    repoURL: https://git.example.com/platform/fleet.git
    path: log-agent # the chart beside this file
    targetRevision: v1.4.0
    releaseName: log-agent
    values:
      apiKey:
        store: vault
        remoteKey: clusters/${cluster.name}/log-agent
