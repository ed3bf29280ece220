"""Components that XArgoApps make. They stand in the platform's namespace, and get no trust from it."""
