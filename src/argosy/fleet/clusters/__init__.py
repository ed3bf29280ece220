"""TargetCluster and ClusterDiscovery: clusters join Argo CD, stay registered, and leave."""
