"""What one source may cost. docs/reviewing.md lists these."""

from argosy.files.limits import MIB

RENDER_SECONDS = 90
"""As in the repo server."""
DOWNLOAD_SECONDS = 300
MAX_MEMORY = 2048 * MIB
"""Of one run of a program."""
MAX_OUTPUT = 64 * MIB
MAX_DOWNLOAD = 1024 * MIB
"""Of one commit or chart, unpacked."""
MAX_DOWNLOAD_FILES = 200_000
MAX_INPUT = 128 * MIB
"""Of the files that one rendering reads."""
MAX_INPUT_FILES = 50_000
MAX_NESTING = 50
"""Of folders, of charts in charts, and of kustomizations."""
