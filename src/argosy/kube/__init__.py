"""A small asynchronous Kubernetes client for plain JSON objects."""
