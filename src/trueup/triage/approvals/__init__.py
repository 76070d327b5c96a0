"""Requests for approval of a fix, and their states."""
