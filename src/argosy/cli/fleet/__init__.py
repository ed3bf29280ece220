"""The subcommands of `argosy fleet`."""
