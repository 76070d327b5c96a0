resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main" }
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_security_group" "inline" {
  name   = "inline"
  vpc_id = aws_vpc.main.id

  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.0.0.0/16", "10.1.0.0/16"]
  }
}

resource "aws_security_group" "standalone" {
  name   = "standalone"
  vpc_id = aws_vpc.main.id
}

resource "aws_security_group_rule" "several" {
  type              = "ingress"
  security_group_id = aws_security_group.standalone.id
  protocol          = "6"
  from_port         = 80
  to_port           = 80
  cidr_blocks       = ["10.0.0.0/16", "10.1.0.0/16"]
}

resource "aws_security_group_rule" "itself" {
  type              = "ingress"
  security_group_id = aws_security_group.standalone.id
  protocol          = "all"
  from_port         = 0
  to_port           = 0
  self              = true
}

resource "aws_vpc_security_group_egress_rule" "out" {
  security_group_id = aws_security_group.standalone.id
  ip_protocol       = "-1"
  cidr_ipv4         = "10.0.0.0/8"
}

resource "aws_security_group" "ignored" {
  name   = "ignored"
  vpc_id = aws_vpc.main.id

  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.0.0.0/16"]
  }

  lifecycle {
    ignore_changes  = [ingress]
    prevent_destroy = true
  }
}

module "dynamic" {
  source = "../modules/group"
  name   = "dynamic"
  vpc_id = aws_vpc.main.id
  ports  = [8080]
}

module "bare" {
  source = "../modules/group"
  name   = "bare"
  vpc_id = aws_vpc.main.id
}

resource "aws_route_table" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_route" "partner" {
  route_table_id         = aws_route_table.main.id
  destination_cidr_block = "192.0.2.0/24"
  gateway_id             = aws_internet_gateway.main.id
}

resource "aws_network_acl" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_network_acl_rule" "https" {
  network_acl_id = aws_network_acl.main.id
  rule_number    = 100
  protocol       = "tcp"
  rule_action    = "allow"
  cidr_block     = "10.0.0.0/16"
  from_port      = 443
  to_port        = 443
}
