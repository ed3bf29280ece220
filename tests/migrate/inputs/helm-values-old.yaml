# Values as the chart's versions 4 and 5 spelt them.
server:
  extraArgs: [--insecure]
  config:
    url: https://argo.example.com
    repositories: |
      - url: https://git.example.com/shop/deploy.git
  rbacConfig:
    policy.default: role:readonly
  ingress:
    enabled: true
    hosts: [argo.example.com, argo.example.org]
    tls: [{secretName: argo-tls, hosts: [argo.example.com]}]
applicationSet:
  replicaCount: 2
  extraEnv: [{name: HTTPS_PROXY, value: "http://proxy.example.com:3128"}]
dex: {enabled: false}
redis-ha: {enabled: true, replicas: 3}
