"""A one-node cluster with a real kubelet, containerd and scheduler, in Linux namespaces of its own.

Unlike a sandbox, it has Pods read by code that is not ours: users, mounts, probes, DNS names and TLS host
names count here. It changes nothing on the host, and its network has no route out.
"""
