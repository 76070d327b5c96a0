"""A provider's region, profile and role count however the code works them out."""

import json

import pytest

OTHER = "210987654321"
GROUP = 'resource "aws_security_group" "api" { name = "api" }'
VALUES = f"""
variable "env" {{ default = "prod" }}
locals {{
  regions = {{ prod = "eu-west-2" }}
  account = "{OTHER}"
  roles   = ["arn:aws:iam::{OTHER}:role/deploy"]
}}
"""
PROVIDERS = {
    "a role from locals": """
        provider "aws" {
          region = local.regions[var.env]
          assume_role { role_arn = "arn:aws:iam::${local.account}:role/${var.env}-admin" }
        }""",
    "a dynamic role": """
        provider "aws" {
          region = local.regions[var.env]
          dynamic "assume_role" {
            for_each = local.roles
            iterator = role
            content { role_arn = role.value }
          }
        }""",
    "a profile from a template": """
        provider "aws" {
          region  = local.regions[var.env]
          profile = "${var.env}-admin"
        }""",
    "JSON": {
        "region": '${local.regions["prod"]}',
        "assume_role": {"role_arn": "arn:aws:iam::${local.account}:role/deploy"},
    },
}


@pytest.fixture
def profile(estate, lab, monkeypatch):
    """It gets its keys from a program: the provider would assume a profile's role at real AWS."""
    role = {"RoleArn": f"arn:aws:iam::{OTHER}:role/admin", "RoleSessionName": "test"}
    keys = lab.client("sts").assume_role(**role)["Credentials"]
    del keys["Expiration"]
    answer = estate.write("keys.json", json.dumps(keys | {"Version": 1}))
    config = estate.write(
        "aws-config", f"[profile prod-admin]\ncredential_process = cat {answer}\n"
    )
    monkeypatch.setenv("AWS_CONFIG_FILE", str(config))


@pytest.mark.parametrize("provider", PROVIDERS.values(), ids=PROVIDERS)
def test_the_inventory_reaches_the_account_that_the_provider_does(estate, profile, provider):
    estate.write("app/main.tf", VALUES + GROUP)
    if isinstance(provider, dict):
        estate.write("app/provider.tf.json", json.dumps({"provider": {"aws": provider}}))
    else:
        estate.write("app/provider.tf", provider)
    estate.apply("app")
    before = estate.snapshot()

    report = estate.scan()

    statuses = {entry["target"]: entry["status"] for entry in report["coverage"]}
    assert statuses[f"inventory:{OTHER}/eu-west-2"] == statuses["app"] == "checked", report[
        "coverage"
    ]
    assert (report["findings"], estate.snapshot()) == ([], before)


def test_a_setting_that_no_output_may_hold_does_not_fail_the_scan(estate):
    code = """
    variable "region" {
      default   = "eu-west-1"
      ephemeral = true
    }
    provider "aws" { region = var.region }
    """
    estate.write("app/main.tf", code + GROUP)
    estate.apply("app")
    report = estate.scan()
    assert (report["exit"], report["findings"]) == (0, [])
