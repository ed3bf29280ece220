apiVersion: v1
kind: ConfigMap
metadata:
  name: greeting
data:
  message: Hello from git
