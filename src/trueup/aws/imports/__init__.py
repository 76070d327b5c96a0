"""What an import takes with it, and which of its values need not be written."""
