# The platform's own Argo CD. If one that Argosy did not install runs there, delete this file.
apiVersion: argosy.dev/v1
kind: ArgoCDInstance
metadata:
  name: argocd
  namespace: argocd
spec:
  scope: Cluster
