"""The fleet: components by clusters, as they are and as files would make them, and steering a rollout."""
