resource "aws_iam_role" "worker" {
  name = "${var.name}-worker"

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = var.runs_on } }]
  })
}

resource "aws_iam_role_policy" "worker" {
  name = "worker"
  role = aws_iam_role.worker.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = concat(
      [
        {
          Sid      = "Queues"
          Effect   = "Allow"
          Action   = local.actions.queue
          Resource = [aws_sqs_queue.verdicts.arn, aws_sqs_queue.dead_letters.arn]
        },
        {
          Sid       = "Metrics"
          Effect    = "Allow"
          Action    = local.actions.metrics
          Resource  = ["*"]
          Condition = { StringEquals = { "cloudwatch:namespace" = local.namespace } }
        },
        {
          Sid    = "Accounts"
          Effect = "Allow"
          Action = ["sts:AssumeRole"]
          Resource = [
            for id in concat([local.account], var.other_accounts) :
            "arn:${local.partition}:iam::${id}:role/${var.name}"
          ]
        },
        { Sid = "NeverUntag", Effect = "Deny", Action = local.actions.denied, Resource = ["*"] },
      ],
      [
        for table in aws_dynamodb_table.ledger :
        { Sid = "Ledger", Effect = "Allow", Action = local.actions.table, Resource = [table.arn] }
      ],
    )
  })
}

module "this_account" {
  source          = "./account"
  name            = var.name
  worker_role_arn = aws_iam_role.worker.arn
  writable_keys   = var.writable_keys
}
