"""Revert through the engine."""
