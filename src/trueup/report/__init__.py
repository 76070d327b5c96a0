"""Presenting findings."""
