locals {
  namespace = "trueup/tags"

  # From the counts that `trueup tags worker --metrics` sends.
  shares = {
    blocked = {
      part        = "Blocked"
      expression  = "part / other"
      other       = "Handled"
      period      = 3600
      threshold   = var.thresholds.blocked_share
      description = "Many verdicts wait on deployment locks. Is a lock stuck?"
    }
    quarantined = {
      part        = "Quarantined"
      expression  = "part / other"
      other       = "Handled"
      period      = 3600
      threshold   = var.thresholds.quarantined_share
      description = "Many verdicts end in quarantine. Has the tag policy changed?"
    }
    notices-ignored = {
      part        = "Reminded"
      expression  = "part / (part + other)"
      other       = "Notified"
      period      = 86400
      threshold   = var.thresholds.reminded_share
      description = "Most notices are reminders: telling owners brings no improvement."
    }
  }
}

resource "aws_cloudwatch_metric_alarm" "dead_letters" {
  alarm_name          = "${var.name}-dead-letters"
  alarm_description   = "Messages need a person. `trueup tags redrive ${var.name}` lists them."
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  dimensions          = { QueueName = aws_sqs_queue.dead_letters.name }
  statistic           = "Maximum"
  period              = 300
  evaluation_periods  = 1
  comparison_operator = "GreaterThanThreshold"
  threshold           = 0
  treat_missing_data  = "notBreaching"
  alarm_actions       = var.alarm_actions
}

resource "aws_cloudwatch_metric_alarm" "oldest_message" {
  alarm_name          = "${var.name}-oldest-message"
  alarm_description   = "The tag worker has stopped, or cannot keep up."
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateAgeOfOldestMessage"
  dimensions          = { QueueName = aws_sqs_queue.verdicts.name }
  statistic           = "Maximum"
  period              = 300
  evaluation_periods  = 2
  comparison_operator = "GreaterThanThreshold"
  threshold           = var.thresholds.oldest_message_seconds
  treat_missing_data  = "notBreaching"
  alarm_actions       = var.alarm_actions
}

resource "aws_cloudwatch_metric_alarm" "share" {
  for_each            = local.shares
  alarm_name          = "${var.name}-${each.key}"
  alarm_description   = each.value.description
  evaluation_periods  = 1
  comparison_operator = "GreaterThanThreshold"
  threshold           = each.value.threshold
  treat_missing_data  = "notBreaching"
  alarm_actions       = var.alarm_actions

  metric_query {
    id          = "share"
    expression  = each.value.expression
    return_data = true
  }

  dynamic "metric_query" {
    for_each = { part = each.value.part, other = each.value.other }

    content {
      id = metric_query.key

      metric {
        namespace   = local.namespace
        metric_name = metric_query.value
        dimensions  = { Queue = aws_sqs_queue.verdicts.name }
        stat        = "Sum"
        period      = each.value.period
      }
    }
  }
}
