"""The labels and annotations of a team's Namespace. All are stored formats."""

TEAM = "argosy.dev/team"
EMAIL = "argosy.dev/email"
SYSTEM_OWNER = "argosy.dev/system-owner"
ADOPTED = "argosy.dev/adopted"
GRANTED_TO = "argosy.dev/granted-to"
GOVERNED_BY = "argosy.dev/governed-by"
