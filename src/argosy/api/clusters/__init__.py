"""Joining and leaving from a laptop or a pipeline, with the caller's own rights on both clusters."""
