"""Generates docs/coverage.md from the type table."""
