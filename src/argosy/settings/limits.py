"""How much the settings of one Argo CD may hold. docs/settings.md states these."""

MAX_BYTES = 900_000
"""Of the values in one object, which holds 1 MiB. The rest is for the indentation of wildcards' scripts."""
MAX_RECORD_BYTES = 255_000
"""Of the annotation that lists the keys. All annotations of an object hold 256 KiB."""
MAX_PATTERNS = 250
"""Health checks with a wildcard. Each is compared with all the others."""
MAX_SIDECARS = 50
"""Of the repo server. All plugins are one Pod, so a change of one restarts, and plans again, the others."""
MAX_SECRET_REFS = 500
"""In one ArgoCDConfig. Each reads a whole Secret."""
MAX_BUILT_IN_WEBHOOKS = 150
"""That the built-in templates have a request for. They must fit into what MAX_BYTES leaves of a ConfigMap."""
MAX_YAML_GROWTH = 20
"""How many times larger aliases may make the YAML inside a value."""
