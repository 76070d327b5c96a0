"""Terraform, OpenTofu and Terragrunt workspaces as a `Source`, built on `trueup.terraform`."""
