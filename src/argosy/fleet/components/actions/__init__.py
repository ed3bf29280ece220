"""What people tell a rollout: RolloutActions, and the annotations that say the same without an author."""
