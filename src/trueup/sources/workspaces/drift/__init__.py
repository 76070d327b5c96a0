"""Compare the three sides of a plan: which differences are drift, and of what kind."""
