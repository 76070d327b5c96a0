"""The folders and git checkouts that a scan covers."""
