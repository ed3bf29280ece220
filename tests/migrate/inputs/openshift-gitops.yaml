apiVersion: argoproj.io/v1beta1
kind: ArgoCD
metadata: {name: openshift-gitops, namespace: openshift-gitops}
spec:
  version: v3.1.5
  applicationSet: {}
  disableAdmin: true
  resourceTrackingMethod: annotation+label
  sourceNamespaces: [team-a, team-b]
  banner: {content: Production, permanent: true}
  extraConfig: {accounts.tekton: apiKey}
  nodePlacement:
    nodeSelector: {node-role.kubernetes.io/infra: ""}
  controller:
    processors: {status: 30}
    sharding: {enabled: true, replicas: 3}
    resources: {requests: {cpu: 250m, memory: 1Gi}}
  repo:
    execTimeout: 180
    logLevel: debug
  server:
    host: gitops.apps.example.com
    route: {enabled: true, tls: {termination: reencrypt}}
    autoscale: {enabled: false}
  grafana: {enabled: true}
  ha: {enabled: false, resources: {limits: {cpu: 500m}}}
  sso:
    provider: dex
    dex: {openShiftOAuth: true, resources: {limits: {memory: 256Mi}}}
  rbac:
    defaultPolicy: ""
    scopes: "[groups]"
    policy: |
      g, system:cluster-admins, role:admin
  resourceExclusions: |
    - {apiGroups: [tekton.dev], kinds: [TaskRun, PipelineRun]}
  resourceHealthChecks:
    - group: operators.coreos.com
      kind: Subscription
      check: |
        return {status = "Healthy"}
  resourceIgnoreDifferences:
    all: {managedFieldsManagers: [openshift-controller-manager]}
    resourceIdentifiers:
      - {group: route.openshift.io, kind: Route, customization: {jsonPointers: [/spec/host]}}
