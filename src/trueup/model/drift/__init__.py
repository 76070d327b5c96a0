"""Findings, the scans that report them, and the decisions made about them."""
