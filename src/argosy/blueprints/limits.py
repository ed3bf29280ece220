"""How far a Blueprint may expand. docs/blueprints.md states these."""

MAX_BLUEPRINT_BYTES = 128 * 1024
MAX_NESTING = 40
"""Of maps and lists, in a template or a schema."""
MAX_OBJECTS = 500
"""From one Blueprint for one instance."""
MAX_CHAIN = 5
"""Kinds that make kinds that make kinds."""
MAX_LOOP_ITEMS = 10_000
MAX_COST = 4_000_000
"""Of one Blueprint for one instance: about one unit for each byte that is handled."""
