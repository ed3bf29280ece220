"""The operations that the command and the page share. They return data, and print nothing.

The names here are public, and keep working in later releases. The modules below are internal.
"""

from argosy.api.errors import Refused
from argosy.api.files import Rendering, Resource, Validation, render, validate
from argosy.files.documents import Problem

__all__ = ["Problem", "Refused", "Rendering", "Resource", "Validation", "render", "validate"]
