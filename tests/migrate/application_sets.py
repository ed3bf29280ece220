"""Hand-written sets that can be carried over. tests/e2e asks Argo CD what each of them generates."""

import yaml

from argosy.core.apikinds import APPLICATION_SET
from argosy.core.merging import merge_patch

CLUSTERS = {
    "canary": {"fleet": "yes", "env": "test", "cloud": "gcp", "example.com/zone": "a"},
    "eu-1": {"fleet": "yes", "env": "prod", "cloud": "gcp", "example.com/zone": "b"},
    "us-1": {"fleet": "yes", "env": "prod", "cloud": "aws", "example.com/zone": "c"},
}
URL = "https://127.0.0.1:1/charts"

_SETS = """
merged:
  goTemplate: true
  generators:
  - merge:
      mergeKeys: [name]
      generators:
      - clusters: {selector: {matchLabels: {fleet: "yes"}}, values: {version: 1.0.0, tier: low, size: s}}
      - clusters: {selector: {matchLabels: {env: prod}}, values: {tier: high, version: 1.1.0}}
      - clusters:
          selector: {matchExpressions: [{key: cloud, operator: NotIn, values: [gcp]}]}
          values: {size: "l-{{.metadata.labels.cloud}}", version: 1.0.0}
      - list: {elements: [{name: canary, values.tier: ignored}]}
  template:
    metadata:
      name: "{{.nameNormalized}}-merged"
      annotations: {note: '{{ index .metadata.labels "example.com/zone" }} and ${cluster.name}'}
    spec:
      source:
        targetRevision: "{{.values.version}}"
        helm:
          valuesObject: {class: "{{.values.tier}}/{{.values.size}}", at: "{{.server}}", fixed: {a: 1}}
          parameters: [{name: size, value: "{{.values.size}}"}]
      destination: {server: "{{.server}}", namespace: "app-{{.metadata.labels.env}}"}

plain:
  generators:
  - clusters: {selector: {matchLabels: {fleet: "yes", env: test}}, values: {replicas: "1", ring: first}}
  - clusters: {selector: {matchLabels: {fleet: "yes", env: prod}}, values: {replicas: "3", ring: second}}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      - matchExpressions: [{key: ring, operator: In, values: [first]}]
      - matchExpressions:
        - {key: ring, operator: In, values: [second]}
        - {key: cloud, operator: NotIn, values: [aws]}
        maxUpdate: 50%
  template:
    metadata:
      name: "plain-{{name}}"
      labels: {ring: "{{values.ring}}", cloud: "{{metadata.labels.cloud}}"}
    spec:
      source:
        helm:
          releaseName: plain
          values: |
            replicas: {{values.replicas}}
            host: {{ name }}.example.com
            zone: "{{metadata.labels.example.com/zone}}"
            alert: '{{ $labels.pod }} is down'
            unset: null
            cloud: {{metadata.labels.cloud}}
      destination: {name: "{{name}}"}

listed:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
  - list:
      elements:
      - {stage: dev, url: CANARY, team: {name: red}, debug: true, count: 1}
      - {stage: europe, url: EU-1, team: {name: blue}, debug: false, count: 20}
  - list:
      elements:
      - {stage: america, url: US-1, team: {name: blue}, debug: false, count: 20}
  template:
    metadata: {name: "listed-{{.stage}}"}
    spec:
      source: null
      sources:
      - repoURL: URL
        chart: app
        targetRevision: 1.0.0
        helm: {valueFiles: ["$git/{{.stage}}.yaml"], valuesObject: {debug: "{{.debug}}", n: "{{.count}}"}}
      - {repoURL: URL, ref: git, targetRevision: v1.0.0}
      - {repoURL: URL, path: "extras/{{.team.name}}", targetRevision: v1.0.0, directory: {recurse: true}}
      destination: {server: "{{.url}}", namespace: "{{.team.name}}"}

mixed:
  generators:
  - merge:
      mergeKeys: [server]
      generators:
      - clusters: {selector: {matchLabels: {fleet: "yes"}}, values: {overlay: base}}
      - list: {elements: [{server: US-1, values.overlay: large}, {server: EU-1, values: {overlay: small}}]}
  template:
    metadata: {name: "mixed-{{name}}"}
    spec:
      source: {chart: null, path: "overlays/{{values.overlay}}", kustomize: {nameSuffix: "-{{name}}"}}

lists:
  goTemplate: true
  generators:
  - merge:
      mergeKeys: [cluster]
      generators:
      - list: {elements: [{cluster: canary, version: 1.0.0}, {cluster: eu-1, version: 1.0.0}]}
      - list: {elements: [{cluster: canary, version: 2.0.0}, {cluster: us-1, version: 3.0.0}]}
  template:
    metadata: {name: "lists-{{.cluster}}"}
    spec:
      source: {targetRevision: "{{.version}}"}
      destination: {name: "{{.cluster}}"}
"""


def application_set(name="app", **spec):
    """With a template that deploys a chart, under `spec` as a merge patch."""
    source = {"repoURL": URL, "chart": "app", "targetRevision": "1.0.0"}
    field = "{{.%s}}" if spec.get("goTemplate") else "{{%s}}"
    given = spec.get("template", {}).get("spec", {}).get("destination", {})
    to = {"namespace": "app"} | ({} if "name" in given else {"server": field % "server"})
    usual = {
        "generators": [{"clusters": {"selector": {"matchLabels": {"fleet": "yes"}}}}],
        "template": {
            "metadata": {"name": f"{name}-{field % 'name'}"},
            "spec": {"project": "default", "source": source, "destination": to},
        },
    }
    return APPLICATION_SET.new(name, "argocd", spec=merge_patch(usual, spec))


def application_sets(servers):
    """`servers` are by cluster."""
    text = _SETS.replace(": URL", f": '{URL}'")
    for name, server in servers.items():
        text = text.replace(name.upper(), f"'{server}'")
    return {name: application_set(name, **spec) for name, spec in yaml.safe_load(text).items()}
