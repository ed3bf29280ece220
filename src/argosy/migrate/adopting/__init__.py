"""Hands live objects over to the operator, and back."""
