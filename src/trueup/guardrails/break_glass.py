"""The break-glass role, and an alert whenever someone assumes it."""

from typing import Any

from trueup.guardrails.documents import Document, policy
from trueup.guardrails.roles import Roles
from trueup.model.estate.partitions import Partition
from trueup.terraform.hcl.edit import render

NOTES = (
    "The break-glass role is an administrator, for principals that you name and only with MFA. "
    "In the JSON, replace ACCOUNT_ID and NAME.",
    "The alert needs a CloudTrail trail, and a rule in every enabled region, since STS records "
    "the call in the region that answered it.",
)
_TERRAFORM = """\
variable "break_glass_principals" {{
  description = "The ARNs that may assume the break-glass role, with MFA."
  type        = list(string)
}}

variable "break_glass_alert_email" {{
  description = "Who is told. Each region's subscription must be confirmed."
  type        = string
}}

variable "break_glass_alert_regions" {{
  description = "Every enabled region, and the one that logs IAM, such as us-east-1."
  type        = set(string)
}}

resource "aws_iam_role" "break_glass" {{
  name                 = {name}
  path                 = {path}
  max_session_duration = 3600

  assume_role_policy = jsonencode({{
    Version = "2012-10-17"
    Statement = [{{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = {{ AWS = var.break_glass_principals }}
      Condition = {{ Bool = {{ "aws:MultiFactorAuthPresent" = "true" }} }}
    }}]
  }})
}}

data "aws_partition" "break_glass" {{}}

data "aws_caller_identity" "break_glass" {{}}

data "aws_regions" "break_glass_opted_in" {{
  filter {{
    name   = "opt-in-status"
    values = ["opted-in"]
  }}
}}

locals {{
  break_glass_arn     = "arn:${{data.aws_partition.break_glass.partition}}"
  break_glass_account = data.aws_caller_identity.break_glass.account_id
  # In a region that is off by default, CloudFormation has a principal of its own.
  break_glass_deployers = concat(
    ["cloudformation.amazonaws.com"],
    formatlist("cloudformation.%s.amazonaws.com", data.aws_regions.break_glass_opted_in.names),
  )
}}

resource "aws_iam_role_policy_attachment" "break_glass" {{
  role       = aws_iam_role.break_glass.name
  policy_arn = "${{local.break_glass_arn}}:iam::aws:policy/AdministratorAccess"
}}

# A stack set puts the alert in each region, which one configuration of AWS provider 5 cannot.
resource "aws_iam_role" "break_glass_alert_administration" {{
  name = "break-glass-alert-administration"

  assume_role_policy = jsonencode({{
    Version = "2012-10-17"
    Statement = [{{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = {{ Service = local.break_glass_deployers }}
    }}]
  }})
}}

resource "aws_iam_role_policy" "break_glass_alert_administration" {{
  name = "assume-execution-role"
  role = aws_iam_role.break_glass_alert_administration.name

  policy = jsonencode({{
    Version = "2012-10-17"
    Statement = [{{
      Effect   = "Allow"
      Action   = "sts:AssumeRole"
      Resource = aws_iam_role.break_glass_alert_execution.arn
    }}]
  }})
}}

resource "aws_iam_role" "break_glass_alert_execution" {{
  name = "break-glass-alert-execution"

  assume_role_policy = jsonencode({{
    Version = "2012-10-17"
    Statement = [{{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = {{ AWS = aws_iam_role.break_glass_alert_administration.arn }}
    }}]
  }})
}}

resource "aws_iam_role_policy" "break_glass_alert_execution" {{
  name = "deploy-alert"
  role = aws_iam_role.break_glass_alert_execution.name

  policy = jsonencode({{
    Version = "2012-10-17"
    Statement = [
      {{
        # What a stack set needs for itself.
        Effect   = "Allow"
        Action   = ["cloudformation:*", "sns:Publish"]
        Resource = "*"
      }},
      {{
        Effect = "Allow"
        Action = ["events:*", "sns:*"]
        Resource = [
          "${{local.break_glass_arn}}:events:*:${{local.break_glass_account}}:rule/break-glass-alert",
          "${{local.break_glass_arn}}:sns:*:${{local.break_glass_account}}:break-glass-alert*",
        ]
      }},
    ]
  }})
}}

resource "aws_cloudformation_stack_set" "break_glass" {{
  name                    = "break-glass-alert"
  administration_role_arn = aws_iam_role.break_glass_alert_administration.arn
  execution_role_name     = aws_iam_role.break_glass_alert_execution.name
  parameters              = {{ Email = var.break_glass_alert_email }}

  template_body = jsonencode({template})

  depends_on = [
    aws_iam_role_policy.break_glass_alert_administration,
    aws_iam_role_policy.break_glass_alert_execution,
  ]
}}

resource "aws_cloudformation_stack_instances" "break_glass" {{
  stack_set_name = aws_cloudformation_stack_set.break_glass.name
  accounts       = [local.break_glass_account]
  regions        = var.break_glass_alert_regions
}}
"""


def role_name(roles: Roles) -> str:
    """Name the role, with its path. A wildcard or a user names no role that could be made."""
    exact = (arn.partition(":role/")[2] for arn in roles.break_glass)
    return next((name for name in exact if name and "*" not in name), "break-glass")


def _pattern(name: str) -> dict[str, Any]:
    return {
        "source": ["aws.sts"],
        "detail-type": ["AWS API Call via CloudTrail"],
        "detail": {
            "eventName": [{"prefix": "AssumeRole"}],
            "requestParameters": {"roleArn": [{"suffix": f":role/{name}"}]},
        },
    }


def _alert_template(name: str) -> dict[str, Any]:
    """One region's rule, topic and subscription, as CloudFormation takes them."""
    topic = {"Ref": "Topic"}
    subscription = {"Protocol": "email", "Endpoint": {"Ref": "Email"}}
    publish = {
        "Effect": "Allow",
        "Action": "sns:Publish",
        "Principal": {"Service": "events.amazonaws.com"},
        "Resource": topic,
    }
    rule = {
        "Name": "break-glass-alert",
        # CloudTrail counts AssumeRole as a read, which a rule that is merely enabled never sees.
        "State": "ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS",
        "EventPattern": _pattern(name),
        "Targets": [{"Id": "topic", "Arn": topic}],
    }
    return {
        "Parameters": {"Email": {"Type": "String"}},
        "Resources": {
            "Topic": {
                "Type": "AWS::SNS::Topic",
                "Properties": {"TopicName": "break-glass-alert", "Subscription": [subscription]},
            },
            "TopicPolicy": {
                "Type": "AWS::SNS::TopicPolicy",
                "Properties": {"Topics": [topic], "PolicyDocument": policy([publish])},
            },
            "Rule": {"Type": "AWS::Events::Rule", "Properties": rule},
        },
    }


def documents(name: str, partition: Partition) -> list[Document]:
    trust = {
        "Effect": "Allow",
        "Action": "sts:AssumeRole",
        "Principal": {"AWS": f"arn:{partition.name}:iam::ACCOUNT_ID:user/NAME"},
        "Condition": {"Bool": {"aws:MultiFactorAuthPresent": "true"}},
    }
    return [
        Document("break-glass-trust", policy([trust])),
        Document("break-glass-alert", _pattern(name)),
    ]


def terraform(name: str) -> str:
    path, _, last = f"/{name}".rpartition("/")
    template = render(_alert_template(name)).replace("\n", "\n  ")
    return _TERRAFORM.format(name=render(last), path=render(f"{path}/"), template=template)
