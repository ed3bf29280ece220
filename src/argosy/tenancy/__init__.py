"""Tenancy: one file gives a team its namespace and its app."""
