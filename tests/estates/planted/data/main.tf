resource "aws_s3_bucket" "assets" {
  bucket = "planted-assets"
}

resource "aws_s3_bucket" "logs" {
  bucket = "planted-logs"
}

resource "aws_sns_topic" "orders" {
  name = "orders"
}

resource "aws_ecr_repository" "app" {
  name = "app"
}

resource "aws_cloudwatch_log_group" "keyed" {
  for_each          = { "a.b \"é\"" = "quoted", plain = "plain" }
  name              = "/planted/${each.value}"
  retention_in_days = 30
}

resource "aws_cloudwatch_log_group" "frozen" {
  name              = "/planted/frozen"
  retention_in_days = 365

  lifecycle {
    ignore_changes = all
  }
}

resource "aws_sns_topic" "stamped" {
  name = "stamped"
  tags = { Release = "1" }

  lifecycle {
    ignore_changes = [tags["Release"]]
  }
}

resource "aws_ssm_parameter" "password" {
  name  = "/planted/password"
  type  = "SecureString"
  value = "first-hunter2-value"
}
