"""Instances, containers and functions."""

from trueup.catalog.row import ResourceType
from trueup.model.finding import Category

CAPACITY = Category.CAPACITY

ROWS = (
    ResourceType(
        "aws_instance",
        categories={"metadata_options": Category.IDENTITY},
        echoes={
            "ebs_block_device": ("aws_volume_attachment",),
            "network_interface": ("aws_network_interface_attachment",),
            "associate_public_ip_address": ("aws_eip", "aws_eip_association"),
            "vpc_security_group_ids": ("aws_network_interface_sg_attachment",),
            "security_groups": ("aws_network_interface_sg_attachment",),
        },
        holds_data=True,
    ),
    ResourceType("aws_launch_template", volatile=("latest_version",)),
    ResourceType(
        "aws_autoscaling_group",
        CAPACITY,
        echoes={
            **dict.fromkeys(
                ("load_balancers", "target_group_arns", "traffic_source"),
                ("aws_autoscaling_attachment", "aws_autoscaling_traffic_source_attachment"),
            ),
            "tag": ("aws_autoscaling_group_tag",),
        },
    ),
    ResourceType("aws_lambda_function", volatile=("last_modified",), secrets=("environment",)),
    ResourceType("aws_ecs_cluster"),
    ResourceType("aws_ecs_service"),
    ResourceType("aws_ecs_task_definition"),
    ResourceType("aws_eks_cluster", volatile=("platform_version", "status"), holds_data=True),
    ResourceType("aws_eks_node_group", CAPACITY),
    ResourceType("aws_ecr_repository", children=("repository_policy",), holds_data=True),
    ResourceType("aws_codebuild_project", secrets=("environment.environment_variable",)),
)
