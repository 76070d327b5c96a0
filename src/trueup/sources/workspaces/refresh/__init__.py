"""Scan a state without its code: the provider reads each resource, and no engine runs."""
