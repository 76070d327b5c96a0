"""EC2 Auto Scaling."""

from botocore import xform_name

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import declared_by_expressions
from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import (
    GROUP_PAIRS,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)
from trueup.model.drift.finding import Risk

_GROUP = Link("AutoScalingGroupName", "autoscaling_group_name")
HOOK = ApiFamily(
    "lifecycle_hook",
    risk=Risk.CODE,
    service="autoscaling",
    resource_type="aws_autoscaling_lifecycle_hook",
    parent=_GROUP,
    reads=(Read("DescribeLifecycleHooks", "LifecycleHooks"),),
    key={"name": "LifecycleHookName"},
    declared_key={"name": "name"},
    also_declared_by={
        "aws_autoscaling_group": declared_by_expressions(
            "id", "[initial_lifecycle_hook, initial_lifecycle_hooks][].name"
        )
    },
    cloudformation={
        "AWS::AutoScaling::LifecycleHook": "{autoscaling_group_name: auto_scaling_group_name,"
        " name: match(id, '[^|]+$')}",
        "AWS::AutoScaling::AutoScalingGroup": "lifecycle_hook_specification_list"
        " && {autoscaling_group_name: id,"
        " name: lifecycle_hook_specification_list[].lifecycle_hook_name || '*'}",
    },
    # Anyone can choose the name, but only a service can notify a target with no role.
    built_in="match(LifecycleHookName, '^(CodeDeploy-managed-automatic-|ecs-managed-draining-)')"
    " && !RoleARN",
    label="lifecycle hook {LifecycleHookName}",
    remove=Call("DeleteLifecycleHook"),
    restore=Call("PutLifecycleHook"),
    written=fields(
        "LifecycleTransition DefaultResult HeartbeatTimeout NotificationMetadata "
        "NotificationTargetARN RoleARN",
        name="LifecycleHookName",
    ),
    imported_as="{parent}/{LifecycleHookName}",
    read_only="GlobalTimeout",
)
SCHEDULE = ApiFamily(
    "scheduled_action",
    risk=Risk.MINOR,
    service="autoscaling",
    resource_type="aws_autoscaling_schedule",
    parent=_GROUP,
    reads=(Read("DescribeScheduledActions", "ScheduledUpdateGroupActions"),),
    # The start of one that recurs moves on after each run.
    where="merge(@, {Time: `null`, ScheduledActionARN: `null`, StartTime: !Recurrence && StartTime"
    " || `null`})",
    key=fields("ScheduledActionName"),
    cloudformation={
        "AWS::AutoScaling::ScheduledAction": "{autoscaling_group_name: auto_scaling_group_name,"
        " scheduled_action_name: match(id, '^[^|]+')}"
    },
    label="scheduled action {ScheduledActionName}",
    remove=Call("DeleteScheduledAction"),
    restore=Call("PutScheduledUpdateGroupAction"),
    written=fields("ScheduledActionName Recurrence TimeZone")
    | {xform_name(n): f"not_null({n}, `-1`)" for n in ("MinSize", "MaxSize", "DesiredCapacity")},
    imported_as="{parent}/{ScheduledActionName}",
    read_only="ScheduledActionARN StartTime Time",
)

AUTO_SCALING_GROUP = ResourceType(
    "aws_autoscaling_group",
    cloudformation="AWS::AutoScaling::AutoScalingGroup",
    children=(
        HOOK,
        SCHEDULE,
    ),
    also_known_as=("aws:autoscaling/group:Group",),
    echoes={
        **dict.fromkeys(
            ("load_balancers", "target_group_arns", "traffic_source"),
            ("aws_autoscaling_attachment", "aws_autoscaling_traffic_source_attachment"),
        ),
        "tag": ("aws_autoscaling_group_tag",),
    },
    listing=Listing(
        "autoscaling",
        "DescribeAutoScalingGroups",
        "AutoScalingGroups[?!Status]",  # only a group that is being deleted has one
        id="AutoScalingGroupName",
        arn="AutoScalingGroupARN",
        volatile=("Instances",),
    ),
    writes=MutatingActions(
        "autoscaling",
        change="AttachLoadBalancerTargetGroups AttachLoadBalancers AttachTrafficSources "
        "BatchDeleteScheduledAction BatchPutScheduledUpdateGroupAction "
        "DeleteLifecycleHook DeleteNotificationConfiguration DeletePolicy "
        "DeleteScheduledAction DeleteWarmPool DetachLoadBalancerTargetGroups "
        "DetachLoadBalancers DetachTrafficSources DisableMetricsCollection "
        "EnableMetricsCollection PutLifecycleHook PutNotificationConfiguration "
        "PutScalingPolicy PutScheduledUpdateGroupAction PutWarmPool ResumeProcesses "
        "SuspendProcesses UpdateAutoScalingGroup",
        delete="DeleteAutoScalingGroup",
        tag="CreateOrUpdateTags",
        untag="DeleteTags",
    ),
    parts=(
        "aws_autoscaling_attachment",
        "aws_autoscaling_lifecycle_hook",
        "aws_autoscaling_policy",
        "aws_autoscaling_schedule",
    ),
)
LAUNCH_CONFIGURATION = ResourceType(
    "aws_launch_configuration",
    cloudformation="AWS::AutoScaling::LaunchConfiguration",
    also_known_as=("aws:ec2/launchConfiguration:LaunchConfiguration",),
    listing=Listing(
        "autoscaling",
        "DescribeLaunchConfigurations",
        "LaunchConfigurations",
        id="LaunchConfigurationName",
        arn="LaunchConfigurationARN",
        access={"iam_instance_profile": "IamInstanceProfile", "security_groups": "SecurityGroups"},
    ),
    writes=MutatingActions(
        "autoscaling",
        change="",
        delete="DeleteLaunchConfiguration",
        tag="",
        untag="",
        by_name="arn:aws:autoscaling:*:{account}:launchConfiguration:*:launchConfigurationName/{id}",
    ),
)


SERVICE = AwsService(
    "autoscaling",
    types=(AUTO_SCALING_GROUP, LAUNCH_CONFIGURATION),
    provider_reads="Describe*",
    tag_actions=TagActions(
        read="DescribeAutoScalingGroups", add="CreateOrUpdateTags", remove="DeleteTags"
    ),
    tag_calls={
        "autoscaling:autoScalingGroup": TagCalls(
            "autoscaling",
            read="describe_auto_scaling_groups",
            subject={"AutoScalingGroupNames": ["{group}"]},
            found_at="AutoScalingGroups[0].Tags",
            write="create_or_update_tags",
            tags={"Tags": GROUP_PAIRS},
            write_subject={},
            blind=True,
        )
    },
    single_tags={"aws_autoscaling_group_tag": ("autoscaling_group_name", "tag[0].key")},
    untaggable=("aws_launch_configuration",),
)
