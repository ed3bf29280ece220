apiVersion: argoproj.io/v1alpha1
kind: ArgoCD
metadata: {name: example}
spec:
  image: registry.example.com/argocd
  version: v2.12.3
  dex:
    config: |
      connectors:
        - {type: ldap, id: ldap, name: LDAP, config: {host: "ldap.example.com:636", bindPW: ldap-hunter2, userSearch: {baseDN: dc=example}}}
  server:
    host: argocd.example.com
    insecure: true
    ingress: {enabled: true, ingressClassName: traefik}
  initialRepositories: |
    - url: https://git.example.com/shop/deploy.git
  configManagementPlugins: |
    - name: kasane
  resourceCustomizations: |
    example.com/Widget:
      health.lua: |
        return {status = "Healthy"}
