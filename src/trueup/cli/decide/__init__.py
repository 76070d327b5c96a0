"""Commands for deciding and fixing findings."""
