"""Fixing findings."""
