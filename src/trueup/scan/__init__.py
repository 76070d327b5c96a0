"""Finding drift."""
