"""What is scanned: targets, workspaces, their code, and cloud objects."""
