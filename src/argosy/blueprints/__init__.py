"""Blueprints: what the platform team adds to the built-in kinds, and kinds of its own."""
