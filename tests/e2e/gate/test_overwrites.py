"""New resources that write over live changes: the gate lists just what the apply then changes."""

import json

from tests.e2e.gate.test_gate import save_plan
from tests.support.plans import policy

SETTINGS = "attribution: {enabled: false}\nconfig_rules: false\ninventory: {enabled: false}\n"
CODE = """
locals { cases = toset(["lost", "kept"]) }
resource "aws_route53_zone" "main" { name = "example.com" }
resource "aws_cloudwatch_event_rule" "tick" {
  name                = "tick"
  schedule_expression = "rate(1 day)"
}
resource "aws_kms_key" "data" { for_each = local.cases }
resource "aws_s3_bucket" "data" {
  for_each = local.cases
  bucket   = each.key
}
resource "aws_iam_user" "app" { name = "app" }
"""
# Each `kept` instance declares the value that is live, and each `lost` one another.
NEW_CODE = """
locals {
  policies = {
    for name, action in { lost = "kms:Describe*", kept = "kms:*" } : name => jsonencode({
      Version = "2012-10-17"
      Statement = [{
        Effect = "Allow", Action = action, Resource = "*", Principal = { AWS = "ON_CALL" }
      }]
    })
  }
}
resource "aws_route53_record" "new" {
  for_each        = { lost = "192.0.2.9", kept = "192.0.2.1" }
  zone_id         = aws_route53_zone.main.id
  name            = each.key
  type            = "A"
  ttl             = 60
  records         = [each.value]
  allow_overwrite = true
}
resource "aws_cloudwatch_event_target" "new" {
  for_each  = { lost = "other", kept = "hand" }
  rule      = aws_cloudwatch_event_rule.tick.name
  target_id = each.key
  arn       = "arn:aws:sqs:eu-west-1:123456789012:${each.value}"
}
resource "aws_kms_key_policy" "new" {
  for_each = local.policies
  key_id   = aws_kms_key.data[each.key].id
  policy   = each.value
}
resource "aws_s3_bucket_versioning" "new" {
  for_each = { lost = "Suspended", kept = "Enabled" }
  bucket   = aws_s3_bucket.data[each.key].id
  versioning_configuration { status = each.value }
}
resource "aws_s3_bucket_cors_configuration" "new" {
  for_each = { lost = "PUT", kept = "GET" }
  bucket   = aws_s3_bucket.data[each.key].id
  cors_rule {
    allowed_methods = [each.value]
    allowed_origins = ["https://example.com"]
    max_age_seconds = 60
  }
}
resource "aws_iam_user_policy" "new" {
  for_each = { lost = "s3:PutObject", kept = "s3:GetObject" }
  user     = aws_iam_user.app.name
  name     = each.key
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = each.value, Resource = "*" }]
  })
}
"""
ON_CALL = "arn:aws:iam::123456789012:role/on-call"


class ByHand:
    """Makes one change of each kind under a name, and reads all of them back."""

    def __init__(self, estate, lab):
        self.client = lab.client
        self.zone = estate.attributes("app", "aws_route53_zone.main")["id"]
        state = json.loads((estate.root / "app/terraform.tfstate").read_text())
        (keys,) = [r["instances"] for r in state["resources"] if r["type"] == "aws_kms_key"]
        self.keys = {key["index_key"]: key["attributes"]["id"] for key in keys}

    def change(self, name):
        record = {"Name": f"{name}.example.com", "Type": "A", "TTL": 60}
        record["ResourceRecords"] = [{"Value": "192.0.2.1"}]
        self.client("route53").change_resource_record_sets(
            HostedZoneId=self.zone,
            ChangeBatch={"Changes": [{"Action": "CREATE", "ResourceRecordSet": record}]},
        )
        target = {"Id": name, "Arn": "arn:aws:sqs:eu-west-1:123456789012:hand"}
        self.client("events").put_targets(Rule="tick", Targets=[target])
        own = policy({"Action": "kms:*", "Resource": "*", "Principal": {"AWS": ON_CALL}})
        self.client("kms").put_key_policy(KeyId=self.keys[name], PolicyName="default", Policy=own)
        s3 = self.client("s3")
        s3.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
        rule = {"AllowedMethods": ["GET"], "AllowedOrigins": ["https://example.com"]}
        rule["MaxAgeSeconds"] = 60
        s3.put_bucket_cors(Bucket=name, CORSConfiguration={"CORSRules": [rule]})
        reads = policy({"Action": "s3:GetObject", "Resource": "*"})
        self.client("iam").put_user_policy(UserName="app", PolicyName=name, PolicyDocument=reads)

    def read(self, name):
        """Each live value, by the address and attribute that a finding gives it."""
        records = self.client("route53").list_resource_record_sets(HostedZoneId=self.zone)
        targets = self.client("events").list_targets_by_rule(Rule="tick")["Targets"]
        key = self.client("kms").get_key_policy(KeyId=self.keys[name], PolicyName="default")
        inline = self.client("iam").get_user_policy(UserName="app", PolicyName=name)
        s3, bucket = self.client("s3"), f'aws_s3_bucket.data["{name}"]'
        return {
            ("aws_route53_zone.main", "dns_record"): [
                record for record in records["ResourceRecordSets"] if name in record["Name"]
            ],
            ("aws_cloudwatch_event_rule.tick", "event_target"): [
                target["Arn"] for target in targets if target["Id"] == name
            ],
            (f'aws_kms_key.data["{name}"]', "policy"): json.loads(key["Policy"]),
            (bucket, "versioning"): s3.get_bucket_versioning(Bucket=name)["Status"],
            (bucket, "cors_rule"): s3.get_bucket_cors(Bucket=name)["CORSRules"],
            ("aws_iam_user.app", "inline_policy"): inline["PolicyDocument"],
        }


def test_the_gate_lists_what_the_apply_then_overwrites_and_no_more(estate, lab):
    estate.write("trueup.yaml", SETTINGS)
    estate.deploy("app", CODE)
    hand = ByHand(estate, lab)
    for name in ("lost", "kept"):
        hand.change(name)
    found = estate.scan()["findings"]
    assert len(found) == 12
    accepted = estate.trueup("baseline", "accept", "--reason", "known", "--yes")
    assert accepted.returncode == 0, accepted.stderr
    estate.write("app/new.tf", NEW_CODE.replace("ON_CALL", ON_CALL))
    save_plan(estate)

    gated = estate.trueup("gate", "plan.json", "--format", "json")
    listed = json.loads(gated.stdout)["findings"]
    assert (gated.returncode, {finding["effect"] for finding in listed}) == (3, {"overwrites"})

    before = {name: hand.read(name) for name in ("lost", "kept")}
    estate.run_engine("app", "apply", "plan.bin")
    changed = [
        where
        for name, values in before.items()
        for where, value in hand.read(name).items()
        if value != values[where]
    ]
    attributes = [f["changes"][0]["path"].replace("[", ".").partition(".")[0] for f in listed]
    assert sorted(zip((f["address"] for f in listed), attributes, strict=True)) == sorted(changed)
    assert sorted(changed) == sorted(before["lost"])
