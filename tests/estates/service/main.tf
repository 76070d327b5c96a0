# One small service of 21 resources. Copies differ only in `name`.
provider "aws" {
  region = "eu-west-1"
}

variable "name" { type = string }

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = var.name }
}

resource "aws_subnet" "zone" {
  count      = 3
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.${count.index}.0/24"
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_route_table" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_security_group" "tier" {
  for_each = toset(["web", "api", "data"])
  name     = "${var.name}-${each.key}"
  vpc_id   = aws_vpc.main.id
}

resource "aws_vpc_security_group_ingress_rule" "https" {
  for_each          = aws_security_group.tier
  security_group_id = each.value.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = "10.0.0.0/16"
}

resource "aws_iam_role" "tier" {
  for_each = toset(["web", "api"])
  name     = "${var.name}-${each.key}"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "ec2.amazonaws.com" }
    }]
  })
}

resource "aws_iam_role_policy_attachment" "queues" {
  for_each   = aws_iam_role.tier
  role       = each.value.name
  policy_arn = "arn:aws:iam::aws:policy/AmazonSQSReadOnlyAccess"
}

resource "aws_cloudwatch_log_group" "tier" {
  for_each          = toset(["web", "api"])
  name              = "/${var.name}/${each.key}"
  retention_in_days = 30
}

resource "aws_cloudwatch_log_group" "audit" {
  name              = "/${var.name}/audit"
  retention_in_days = 365

  lifecycle {
    ignore_changes = [retention_in_days]
  }
}

resource "aws_sns_topic" "events" {
  count = 2
  name  = "${var.name}-${count.index}"
}
