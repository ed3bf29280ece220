# The example team's app. A real team keeps its manifests in a repository of its own.
apiVersion: v1
kind: ConfigMap
metadata:
  name: hello
data:
  message: Hello from git
