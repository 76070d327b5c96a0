"""Getting findings decided."""
