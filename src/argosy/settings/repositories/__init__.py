"""Repository and RepositoryCredentials: their checks, their Secrets and the probe."""
