"""Draft edits to Terraform code. Nothing is evaluated here: a plan judges each draft."""
