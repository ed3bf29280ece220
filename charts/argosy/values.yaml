image:
  # No registry has the image yet. docs/operating.md shows how to build and push it.
  repository: argosy
  # The default is the chart's appVersion. A digest may follow: 0.1.0@sha256:...
  tag: ""
  pullPolicy: ""

replicas: 2

# These go into the operator's container as they are. HTTPS_PROXY and NO_PROXY belong in env.
env: []
resources:
  requests:
    cpu: 100m
    memory: 192Mi

# These go into its Pods.
affinity: {}
imagePullSecrets: []
nodeSelector: {}
podAnnotations: {}
priorityClassName: ""
tolerations: []

monitoring:
  # A PodMonitor and a PrometheusRule, for the Prometheus operator.
  enabled: false
  # Those by which your Prometheus selects them.
  labels: {}
