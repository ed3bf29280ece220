apiVersion: argosy.dev/v1
kind: Team
metadata:
  name: payments
spec:
  email: payments@example.com
  roles:
    payments-dev: edit
  clusters:
    # Both of the demo's clusters are the hub, which can hold a namespace only once.
    names: [demo-main]
