"""Elastic Load Balancing, classic balancers included."""

from trueup.aws.rows.listing import Detail, Exposure, Listing
from trueup.aws.rows.service import (
    PAIRS,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)
from trueup.aws.services.elb import children

_INTERNET_FACING = Exposure("scheme", "Scheme == 'internet-facing' && Scheme", "internet-facing")
_BALANCER_TAGS = "TagDescriptions[].Tags[]"
CLASSIC_TAG_CALLS = TagCalls(
    "elb",
    read="describe_tags",
    subject={"LoadBalancerNames": ["{name}"]},
    found_at=_BALANCER_TAGS,
    write="add_tags",
    tags={"Tags": PAIRS},
)


LOAD_BALANCER = ResourceType(
    "aws_lb",
    cloudformation="AWS::ElasticLoadBalancingV2::LoadBalancer",
    children=(children.LISTENER,),
    also_known_as=(
        "aws_alb",
        "aws:lb/loadBalancer:LoadBalancer",
        "aws:alb/loadBalancer:LoadBalancer",
    ),
    listing=Listing(
        "elbv2",
        "DescribeLoadBalancers",
        "LoadBalancers",
        id="LoadBalancerArn",
        arn="LoadBalancerArn",
        name="LoadBalancerName",
        details=(Detail("DescribeTags", {"ResourceArns": "[LoadBalancerArn]"}),),
        tags=_BALANCER_TAGS,
        exposures=(_INTERNET_FACING,),
        access={"security_groups": "SecurityGroups"},
    ),
    writes=MutatingActions(
        "elasticloadbalancing",
        change="CreateListener ModifyCapacityReservation ModifyIpPools "
        "ModifyLoadBalancerAttributes SetIpAddressType SetSecurityGroups SetSubnets",
        delete="DeleteLoadBalancer",
        tag="AddTags",
        untag="RemoveTags",
    ),
)
LB_LISTENER = ResourceType(
    "aws_lb_listener",
    cloudformation="AWS::ElasticLoadBalancingV2::Listener",
    also_known_as=("aws_alb_listener",),
    children=(
        children.RULE,
        children.CERTIFICATE,
    ),
    writes=MutatingActions(
        "elasticloadbalancing",
        change="AddListenerCertificates CreateRule ModifyListener ModifyListenerAttributes "
        "RemoveListenerCertificates",
        delete="DeleteListener",
        tag="AddTags",
        untag="RemoveTags",
    ),
    parts=("aws_lb_listener_certificate",),
)
LB_LISTENER_RULE = ResourceType(
    "aws_lb_listener_rule",
    cloudformation="AWS::ElasticLoadBalancingV2::ListenerRule",
    writes=MutatingActions(
        "elasticloadbalancing",
        change="ModifyRule SetRulePriorities",
        delete="DeleteRule",
        tag="AddTags",
        untag="RemoveTags",
    ),
)
TARGET_GROUP = ResourceType(
    "aws_lb_target_group",
    cloudformation="AWS::ElasticLoadBalancingV2::TargetGroup",
    children=(children.TARGET,),
    also_known_as=(
        "aws_alb_target_group",
        "aws:lb/targetGroup:TargetGroup",
        "aws:alb/targetGroup:TargetGroup",
    ),
    listing=Listing(
        "elbv2",
        "DescribeTargetGroups",
        "TargetGroups",
        id="TargetGroupArn",
        arn="TargetGroupArn",
        name="TargetGroupName",
        details=(Detail("DescribeTags", {"ResourceArns": "[TargetGroupArn]"}),),
        tags=_BALANCER_TAGS,
    ),
    writes=MutatingActions(
        "elasticloadbalancing",
        change="ModifyTargetGroup ModifyTargetGroupAttributes",
        delete="DeleteTargetGroup",
        tag="AddTags",
        untag="RemoveTags",
    ),
)
CLASSIC_BALANCER = ResourceType(
    "aws_elb",
    cloudformation="AWS::ElasticLoadBalancing::LoadBalancer",
    also_known_as=("aws:elb/loadBalancer:LoadBalancer",),
    listing=Listing(
        "elb",
        "DescribeLoadBalancers",
        "LoadBalancerDescriptions",
        id="LoadBalancerName",
        arn="arn:aws:elasticloadbalancing:{region}:{account}:loadbalancer/{id}",
        details=(Detail("DescribeTags", {"LoadBalancerNames": "[LoadBalancerName]"}),),
        tags=_BALANCER_TAGS,
        exposures=(_INTERNET_FACING,),
        volatile=("Instances",),
        access={"security_groups": "SecurityGroups", "listener": "ListenerDescriptions[].Listener"},
    ),
    writes=MutatingActions(
        "elasticloadbalancing",
        change="ApplySecurityGroupsToLoadBalancer AttachLoadBalancerToSubnets "
        "ConfigureHealthCheck CreateAppCookieStickinessPolicy "
        "CreateLBCookieStickinessPolicy CreateLoadBalancerListeners "
        "CreateLoadBalancerPolicy DeleteLoadBalancerListeners DeleteLoadBalancerPolicy "
        "DetachLoadBalancerFromSubnets DisableAvailabilityZonesForLoadBalancer "
        "EnableAvailabilityZonesForLoadBalancer ModifyLoadBalancerAttributes "
        "SetLoadBalancerListenerSSLCertificate SetLoadBalancerPoliciesForBackendServer "
        "SetLoadBalancerPoliciesOfListener",
        delete="DeleteLoadBalancer",
        tag="AddTags",
        untag="RemoveTags",
    ),
)

SERVICE = AwsService(
    "elasticloadbalancing",
    types=(LOAD_BALANCER, LB_LISTENER, LB_LISTENER_RULE, TARGET_GROUP, CLASSIC_BALANCER),
    provider_reads="Describe*",
    tag_actions=TagActions(read="DescribeTags", add="AddTags", remove="RemoveTags"),
    tag_calls={
        "elasticloadbalancing": TagCalls(
            "elbv2",
            read="describe_tags",
            subject={"ResourceArns": ["{arn}"]},
            found_at=_BALANCER_TAGS,
            write="add_tags",
            tags={"Tags": PAIRS},
        )
    },
)
