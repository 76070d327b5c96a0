# Children of parents that other workspaces manage.
data "aws_security_group" "standalone" {
  name = "standalone"
}

resource "aws_vpc_security_group_ingress_rule" "metrics" {
  security_group_id = data.aws_security_group.standalone.id
  ip_protocol       = "tcp"
  from_port         = 9100
  to_port           = 9100
  cidr_ipv4         = "10.0.0.0/16"
}

resource "aws_iam_role_policy_attachment" "queues" {
  role       = "app"
  policy_arn = "arn:aws:iam::aws:policy/AmazonSQSReadOnlyAccess"
}

resource "aws_s3_bucket_versioning" "assets" {
  bucket = "planted-assets"

  versioning_configuration {
    status = "Enabled"
  }
}
