"""`follow`: each new commit or version of a component's sources becomes a revision."""
