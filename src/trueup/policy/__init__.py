"""Pure functions that classify and route findings."""
