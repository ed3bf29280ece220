apiVersion: v2
name: argosy
description: A Kubernetes operator that runs Argo CD as a service.
type: application
version: 0.1.0
appVersion: 0.1.0
# The webhook's matchConditions and the Pod's preStop sleep need it.
kubeVersion: ">=1.30.0-0"
