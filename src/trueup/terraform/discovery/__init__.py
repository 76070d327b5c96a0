"""Find the workspaces of a project."""
