"""Commands that report on drift and prevent it."""
