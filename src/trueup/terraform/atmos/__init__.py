"""Atmos: find the components that its stacks deploy, and prepare each for a plan."""
