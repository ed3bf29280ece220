apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-notifications-cm, namespace: argocd}
data:
  context: |
    argocdUrl: https://argocd.example.com
    floor: 3
  service.slack: |
    token: $slack-token
    username: Argo CD
  service.email.mail: |
    host: smtp.example.com
    port: 587
    from: argocd@example.com
    username: $mail-user
    password: written-in-the-open
    insecure_skip_verify: true
  service.webhook.tracker: |
    url: https://tracker.example.com/hook
    retryWaitMax: 30000000000
    headers:
      - {name: Authorization, value: Bearer $tracker-token}
  service.webhook.builds: |
    url: https://$builds-host/hook
    headers:
      - {name: Authorization, value: token $builds-token}
  service.pagerdutyv2: |
    serviceKeys: {shop: $shop-key}
  service.telegram: |
    token: $telegram-token
  template.drifted: |
    message: "{{.app.metadata.name}} has drifted"
    teams-workflows: {title: Drift}
    webhook:
      tracker: {method: POST, body: '{"app": "{{.app.metadata.name}}"}'}
      builds: {path: "/{{.app.metadata.name}}"}
  trigger.on-drift: |
    - when: app.status.sync.status == 'OutOfSync'
      send: [drifted]
  trigger.always: |
    - {when: true, oncePer: app.metadata.name, send: [drifted]}
  defaultTriggers: "[on-drift]"
  defaultTriggers.slack: "[always]"
  subscriptions: |
    - recipients: [slack:alerts, tracker]
    - {recipients: ["mail:shop@example.com"], triggers: [always], selector: team=shop}
---
apiVersion: v1
kind: Secret
metadata: {name: argocd-notifications-secret, namespace: argocd}
stringData: {slack-token: made-up}
