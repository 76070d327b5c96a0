"""Incidents, and the manual changes that are logged against them."""
