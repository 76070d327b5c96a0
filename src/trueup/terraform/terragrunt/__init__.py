"""Terragrunt units."""
