"""What the real provider and AWS add beside declared resources, and what only looks like it."""

import json

from tests.support.bench import open_bench
from tests.support.by_hand import function_code
from trueup.demo.lab import ACCOUNT

CODE = """
resource "aws_iam_role" "main" {
  name = "main"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{
    Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" }
  }] })
}
resource "aws_lambda_function" "main" {
  function_name = "main"
  role          = aws_iam_role.main.arn
  runtime       = "python3.12"
  handler       = "main.run"
  filename      = "main.zip"
}
resource "aws_lambda_function_url" "main" {
  function_name      = aws_lambda_function.main.function_name
  authorization_type = "NONE"
}
resource "aws_s3_bucket" "logs" { bucket = "trueup-logs" }
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_flow_log" "main" {
  vpc_id               = aws_vpc.main.id
  traffic_type         = "ALL"
  log_destination_type = "s3"
  log_destination      = aws_s3_bucket.logs.arn
}
resource "aws_apigatewayv2_api" "main" {
  name          = "main"
  protocol_type = "HTTP"
  body = jsonencode({
    openapi = "3.0.1"
    info    = { title = "main", version = "1" }
    paths = { "/pets" = { get = {
      responses = { "200" = { description = "pets" } }
      x-amazon-apigateway-integration = {
        type = "HTTP_PROXY", httpMethod = "GET", uri = "https://a.example"
        payloadFormatVersion = "1.0"
      }
    } } }
  })
}
"""


def test_they_are_no_findings_and_a_hand_made_neighbour_is(emulator, tmp_path):
    with open_bench(emulator, tmp_path) as bench:
        (bench.root / "app").mkdir()
        (bench.root / "app/main.zip").write_bytes(function_code())
        bench.deploy("app", CODE)
        lambda_, s3 = emulator.client("lambda"), emulator.client("s3")
        assert "FunctionURLAllowPublicAccess" in lambda_.get_policy(FunctionName="main")["Policy"]
        delivery = {
            "Sid": "AWSLogDeliveryWrite",
            "Effect": "Allow",
            "Principal": {"Service": "delivery.logs.amazonaws.com"},
            "Action": "s3:PutObject",
            "Resource": f"arn:aws:s3:::trueup-logs/AWSLogs/{ACCOUNT}/*",
        }
        s3.put_bucket_policy(Bucket="trueup-logs", Policy=json.dumps({"Statement": [delivery]}))

        def attached():
            return sorted(f"{f.child.family} {f.severity}" for f in bench.look() if f.child)

        assert attached() == []
        forged = json.dumps({"Statement": [delivery | {"Principal": "*"}]})
        s3.put_bucket_policy(Bucket="trueup-logs", Policy=forged)
        api = bench.id("aws_apigatewayv2_api.main")
        emulator.client("apigatewayv2").create_route(ApiId=api, RouteKey="ANY /admin")
        assert attached() == ["api_route critical", "bucket_policy critical"]
