"""How far a Blueprint may expand. docs/blueprints.md states these, and those of `core.cel`."""

MAX_BLUEPRINT_BYTES = 128 * 1024
MAX_NESTING = 40
"""Of maps and lists, in a template or a schema."""
MAX_OBJECTS = 500
"""From one Blueprint for one instance."""
MAX_STATUS_FIELD_BYTES = 16 * 1024
MAX_PATCH_BYTES = 32 * 1024
"""From one Blueprint for one instance. They are kept in an annotation."""
MAX_CHAIN = 5
"""Kinds that make kinds that make kinds."""
