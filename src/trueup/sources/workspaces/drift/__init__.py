"""Judge a plan: which differences are drift, and of what kind."""
