# The role that the worker assumes in one account.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = ">= 6.0" }
  }
}

variable "name" {
  description = "The role's name: the same as `name` in the worker's module."
  type        = string
  default     = "trueup-tags"
}

variable "worker_role_arn" {
  description = "The output of that name from the worker's module."
  type        = string
}

variable "writable_keys" {
  description = "The only tag keys that the worker may write."
  type        = list(string)

  validation {
    condition     = length(var.writable_keys) > 0
    error_message = "Name at least one key."
  }
}

locals {
  actions = jsondecode(file("${path.module}/actions.json"))
}

resource "aws_iam_role" "this" {
  name = var.name

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = var.worker_role_arn } },
    ]
  })
}

resource "aws_iam_role_policy" "this" {
  name = "tags"
  role = aws_iam_role.this.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Sid = "ReadTags", Effect = "Allow", Action = local.actions.read, Resource = "*" },
      {
        Sid       = "AddTags"
        Effect    = "Allow"
        Action    = local.actions.write
        Resource  = "*"
        Condition = { "ForAllValues:StringEquals" = { "aws:TagKeys" = var.writable_keys } }
      },
      { Sid = "NeverUntag", Effect = "Deny", Action = local.actions.denied, Resource = "*" },
    ]
  })
}
