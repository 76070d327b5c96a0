"""The governance report and recovery readiness, from what the store has recorded."""
