"""From what another tool installed, or was told to install, to Argosy resources. It does no I/O."""
