"""Fixes, refusals, and what an apply would overwrite."""
