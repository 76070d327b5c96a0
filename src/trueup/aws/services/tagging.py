"""The Resource Groups Tagging API."""

from trueup.aws.rows.service import AwsService, TagActions

SERVICE = AwsService(
    "tag", tag_actions=TagActions(read="GetResources", add="TagResources", remove="UntagResources")
)
