"""Which tag keys the code owns."""
