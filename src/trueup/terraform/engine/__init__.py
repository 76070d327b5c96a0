"""Run Terraform or OpenTofu without touching the user's tree."""
