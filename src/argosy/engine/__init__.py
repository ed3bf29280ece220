"""Carries out plans. It knows no kind."""
