# Production changes from Monday to Thursday in office hours, and not over the turn of the year.
apiVersion: argosy.dev/v1
kind: ChangeWindow
metadata: {name: production, namespace: argocd}
spec:
  clusters: {matchLabels: {env: prod}}
  timeZone: Europe/Berlin
  allow:
    - {schedule: "0 9 * * 1-4", duration: 7h}
  deny:
    - {from: "2026-12-20", until: "2027-01-03", reason: Year-end freeze}
