"""Repairing tags."""
