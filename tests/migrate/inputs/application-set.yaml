# One add-on on the production clusters, with more replicas on the large ones.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: dns, namespace: argocd}
spec:
  generators:
    - merge:
        mergeKeys: [name]
        generators:
          - clusters: {selector: {matchLabels: {env: prod}}, values: {size: small}}
          - clusters: {selector: {matchLabels: {size: large}}, values: {size: large}}
  template:
    metadata: {name: "dns-{{name}}", labels: {team: network}}
    spec:
      project: addons
      source:
        repoURL: https://charts.example.com
        chart: dns
        targetRevision: 2.1.0
        helm: {valuesObject: {preset: "{{values.size}}"}}
      destination: {server: "{{server}}", namespace: dns}
      syncPolicy: {automated: {prune: true}}
