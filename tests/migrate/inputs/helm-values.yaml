# The values of an umbrella chart, with today's spellings.
global:
  domain: cd.example.com
argo-cd:
  crds: {install: false}
  global:
    image: {tag: v3.2.1}
    logging: {format: json}
    nodeSelector: {pool: platform}
  configs:
    cm:
      create: true
      exec.enabled: true
      statusbadge.enabled: false
      dex.config: |
        connectors:
          - type: github
            id: github
            name: GitHub
            config: {clientID: abc, clientSecret: dex-hunter2}
          - type: gitlab
            id: gitlab
            name: GitLab
            config: {clientID: def, clientSecret: $dex.gitlab.secret}
      resource.customizations.health.argoproj.io_Application: |
        return {status = "Healthy"}
    params: {server.insecure: true, reposerver.parallelism.limit: 10}
    rbac:
      policy.default: ""
      policy.csv: |
        g, example:platform, role:admin
    secret: {githubSecret: webhook-hunter2, argocdServerAdminPassword: bcrypt-hunter2}
    repositories:
      registry: {url: registry.example.com/charts, type: helm, enableOCI: "true"}
    credentialTemplates:
      github: {url: "https://github.com/example/", username: robot, password: template-hunter2}
    cmp:
      create: true
      plugins:
        envsubst:
          generate: {command: [sh, -c, "envsubst < app.yaml"]}
  controller:
    replicas: 2
    resources: {limits: {memory: 2Gi}}
    serviceAccount:
      annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/argocd"}
  server:
    autoscaling: {enabled: true, minReplicas: 2}
    pdb: {enabled: false, minAvailable: 1}
    ingress:
      enabled: true
      ingressClassName: nginx
      tls: true
      annotations: {cert-manager.io/cluster-issuer: letsencrypt}
  repoServer:
    tolerations: [{key: dedicated, operator: Exists}]
    env:
      - {name: SOPS_AGE_KEY, value: age-hunter2}
      - {name: XDG_CONFIG_HOME, value: /.config}
    volumes: [{name: tools, emptyDir: {}}]
    volumeMounts: [{name: tools, mountPath: /usr/local/bin/ksops, subPath: ksops}]
    initContainers:
      - name: install-ksops
        image: registry.example.com/ksops:4
        command: [cp, /ksops, /tools/]
        volumeMounts: [{name: tools, mountPath: /tools}]
    extraContainers:
      - name: envsubst
        image: registry.example.com/envsubst:1
        command: [/var/run/argocd/argocd-cmp-server]
        volumeMounts:
          - {name: var-files, mountPath: /var/run/argocd}
          - {name: cmp, mountPath: /home/argocd/cmp-server/config/plugin.yaml, subPath: envsubst.yaml}
  externalRedis: {host: cache.example.com, existingSecret: cache}
  redis: {enabled: false}
  notifications: {enabled: false}
