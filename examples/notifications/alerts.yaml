# The shop's own Argo CD tells Slack and a tracker of failed syncs, and of drift.
apiVersion: argosy.dev/v1
kind: ArgoCDInstance
metadata: {name: argocd, namespace: shop-gitops}
spec:
  notifications: {enabled: true}
---
apiVersion: argosy.dev/v1
kind: ArgoCDConfig
metadata: {name: notifications, namespace: shop-gitops}
spec:
  url: https://argocd.shop.example.com
  notifications:
    builtIn: true
    services:
      slack:
        slack: {tokenSecretRef: {name: slack, key: token}}
      tracker:
        webhook:
          url: https://tracker.example.com/hook
          headers:
            - {name: Content-Type, value: application/json}
            - {name: Authorization, scheme: Bearer, valueSecretRef: {name: tracker, key: token}}
          retryWaitMax: 30s
    templates:
      drifted:
        message: "{{.app.metadata.name}} has drifted"
        webhook:
          tracker:
            body: |
              {"app": {{toJson .app.metadata.name}}, "region": {{toJson .context.region}}}
    triggers:
      on-drift:
        - when: app.status.sync.status == 'OutOfSync'
          send: [drifted]
    context: {region: eu-west}
    subscriptions:
      - {recipients: ["slack:shop-alerts", tracker], triggers: [on-sync-failed, on-drift]}
---
# A second resource adds to the first, and uses its triggers.
apiVersion: argosy.dev/v1
kind: ArgoCDConfig
metadata: {name: on-call, namespace: shop-gitops}
spec:
  notifications:
    services:
      phone:
        other:
          type: telegram
          options: {token: $token}
          secretRefs:
            token: {name: telegram, key: token}
    subscriptions:
      - {recipients: ["phone:-1001234567890"], triggers: [on-health-degraded], selector: stage=prod}
