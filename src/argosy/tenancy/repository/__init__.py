"""A tenants repository: its layout, and the files that `argosy init` writes."""
