"""Speak to providers: serve one to an engine with a trimmed schema, or have one read a state."""
