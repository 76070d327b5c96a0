"""AWS Config, which remembers the tags that a resource had."""

from trueup.aws.rows.service import AwsService, TagActions

SERVICE = AwsService("config", tag_actions=TagActions(read="BatchGetResourceConfig"))
