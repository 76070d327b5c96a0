"""All I/O with chat, tickets and forges."""
