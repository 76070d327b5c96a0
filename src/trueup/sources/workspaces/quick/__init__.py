"""Tell, without planning, whether a workspace has moved."""
