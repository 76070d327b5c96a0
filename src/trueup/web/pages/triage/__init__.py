"""Pages that decide and fix findings."""
