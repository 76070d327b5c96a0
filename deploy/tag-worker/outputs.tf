output "queue_url" {
  value = aws_sqs_queue.verdicts.url
}

output "table" {
  description = "For `tags.table` in trueup.yaml."
  value       = one(aws_dynamodb_table.ledger[*].name)
}

output "worker_role_arn" {
  description = "The role that the worker runs as."
  value       = aws_iam_role.worker.arn
}

output "event_patterns" {
  description = "For rules that forward events from other accounts and regions to this default bus."
  value       = local.patterns
}

output "command" {
  description = "How to start the worker."
  value       = "trueup tags worker ${aws_sqs_queue.verdicts.url} --role ${var.name} --metrics"
}
