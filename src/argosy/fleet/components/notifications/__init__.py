"""`notify`: what a rollout tells to URLs."""
