"""All I/O with SQL."""
