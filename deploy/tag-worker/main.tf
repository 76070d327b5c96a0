terraform {
  required_version = ">= 1.5"
  required_providers {
    aws = { source = "hashicorp/aws", version = ">= 6.0" }
  }
}

data "aws_caller_identity" "this" {}
data "aws_partition" "this" {}
data "aws_region" "this" {}

locals {
  account   = data.aws_caller_identity.this.account_id
  partition = data.aws_partition.this.partition
  place     = "${data.aws_region.this.region}:${local.account}"
  actions   = jsondecode(file("${path.module}/account/actions.json"))
  two_weeks = 14 * 24 * 3600

  patterns = {
    compliance = jsonencode({
      source      = ["aws.config"]
      detail-type = ["Config Rules Compliance Change"]
      detail = {
        configRuleName      = var.config_rules
        newEvaluationResult = { complianceType = ["NON_COMPLIANT"] }
      }
    })
    changes = jsonencode({
      source      = ["aws.tag"]
      detail-type = ["Tag Change on Resource"]
      detail      = { service = [{ anything-but = ["cloudformation"] }] }
    })
  }
}

resource "aws_sqs_queue" "dead_letters" {
  name                      = "${var.name}-dead"
  message_retention_seconds = local.two_weeks
  sqs_managed_sse_enabled   = true
}

resource "aws_sqs_queue" "verdicts" {
  name                       = var.name
  visibility_timeout_seconds = 60
  # Shorter than the dead letters', whose age counts from when a message was first sent.
  message_retention_seconds = local.two_weeks / 2
  sqs_managed_sse_enabled   = true

  redrive_policy = jsonencode({
    deadLetterTargetArn = aws_sqs_queue.dead_letters.arn
    maxReceiveCount     = 5
  })

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "events.amazonaws.com" }
      Action    = "sqs:SendMessage"
      Resource  = "arn:${local.partition}:sqs:${local.place}:${var.name}"
      Condition = {
        ArnEquals = { "aws:SourceArn" = [for rule in aws_cloudwatch_event_rule.this : rule.arn] }
      }
    }]
  })
}

resource "aws_cloudwatch_event_rule" "this" {
  for_each      = local.patterns
  name          = "${var.name}-${each.key}"
  event_pattern = each.value
}

resource "aws_cloudwatch_event_target" "this" {
  for_each = aws_cloudwatch_event_rule.this
  rule     = each.value.name
  arn      = aws_sqs_queue.verdicts.arn
}

# Claims, locks, manifests, the quarantine and the audit trail, told apart by `kind`.
resource "aws_dynamodb_table" "ledger" {
  count        = var.create_table ? 1 : 0
  name         = var.name
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "kind"
  range_key    = "name"

  attribute {
    name = "kind"
    type = "S"
  }

  attribute {
    name = "name"
    type = "S"
  }

  ttl {
    attribute_name = "expires_at"
    enabled        = true
  }

  point_in_time_recovery {
    enabled = true
  }
}
