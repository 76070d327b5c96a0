"""All I/O with AWS."""
