"""Serve the AWS provider to an engine with a trimmed schema."""
