"""Pages about targets, modules, tags and the health of the service."""
