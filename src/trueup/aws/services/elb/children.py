"""A balancer's listeners, their rules and certificates, and a group's targets."""

from trueup.aws.expressions import pick
from trueup.aws.inventory.made_by import proven_maker
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, FollowUp, Read, by_arn, fields
from trueup.aws.rows.children import ReadApi, Values, declared_by_expressions
from trueup.model.drift.finding import Child, Risk

_LISTENER = by_arn("ListenerArn", "listener_arn")
# An action's settings, by the name of their block in Terraform.
_BLOCKS = {
    "RedirectConfig": "redirect",
    "FixedResponseConfig": "fixed_response",
    "AuthenticateCognitoConfig": "authenticate_cognito",
}
_CONDITIONS = {
    "HostHeaderConfig": "host_header",
    "HttpHeaderConfig": "http_header",
    "HttpRequestMethodConfig": "http_request_method",
    "PathPatternConfig": "path_pattern",
    "SourceIpConfig": "source_ip",
}
_WHERE_TO = (
    "{0}[].[RedirectConfig.Host, ForwardConfig.TargetGroups[].TargetGroupArn || TargetGroupArn][][]"
    " | [].not_null(match(@, 'targetgroup/([^/]+)'), @)"
)


def _without_doubles(rule: Values) -> Values:
    """AWS describes a condition's values twice, and refuses to be given both."""
    conditions = [
        {name: value for name, value in condition.items() if name != "Values"}
        if any(name.endswith("Config") for name in condition)
        else condition
        for condition in rule["Conditions"]
    ]
    return rule | {"Conditions": conditions}


def _action_block(action: Values) -> Values:
    block = {"type": action["Type"], "order": action.get("Order")}
    block |= {name: action.get(field) for field, name in _BLOCKS.items()}
    forward = action.get("ForwardConfig", {})
    groups = forward.get("TargetGroups", ())
    if len(groups) < 2:
        only = groups[0]["TargetGroupArn"] if groups else None
        return block | {"target_group_arn": action.get("TargetGroupArn", only)}
    sticky = forward.get("TargetGroupStickinessConfig", {})
    weighted = [{"arn": group["TargetGroupArn"], "weight": group.get("Weight")} for group in groups]
    stickiness = {"enabled": sticky.get("Enabled"), "duration": sticky.get("DurationSeconds")}
    is_sticky = "DurationSeconds" in sticky
    return block | {
        "forward": {"target_group": weighted, "stickiness": stickiness if is_sticky else None}
    }


def _condition_block(condition: Values) -> Values:
    if "QueryStringConfig" in condition:
        return {"query_string": condition["QueryStringConfig"]["Values"]}
    block = {name: condition[field] for field, name in _CONDITIONS.items() if field in condition}
    return block or {condition["Field"].replace("-", "_"): {"values": condition["Values"]}}


def _rule_arguments(rule: Values) -> Values:
    return {
        "priority": int(rule["Priority"]),
        "action": [_action_block(action) for action in rule["Actions"]],
        "condition": [_condition_block(condition) for condition in rule["Conditions"]],
    }


def _listener_arguments(listener: Values) -> Values:
    return {
        "port": listener.get("Port"),
        "protocol": listener.get("Protocol"),
        "ssl_policy": listener.get("SslPolicy"),
        "certificate_arn": pick("Certificates[0].CertificateArn", listener),
        "default_action": [_action_block(action) for action in listener["DefaultActions"]],
    }


def _machine_made_instances(api: ReadApi) -> set[str]:
    return {
        instance["InstanceId"]
        for page in api.pages("ec2", "describe_instances")
        for reservation in page["Reservations"]
        for instance in reservation["Instances"]
        if proven_maker({tag["Key"]: "" for tag in instance.get("Tags", ())})
    }


class _Targets(ApiFamily):
    """An Auto Scaling group, a fleet or a cluster registers its own instances."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.read_actions += ("ec2:DescribeInstances",)

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        return [
            child
            for child in super().read(api, parent)
            if not child.value["Id"].startswith("i-")
            or child.value["Id"] not in api.once_for_region(_machine_made_instances)
        ]


def _tags(arn: str) -> Read:
    return Read("DescribeTags", "TagDescriptions[].{Tags: Tags}", f"{{ResourceArns: [{arn}]}}")


_NEW_LISTENER = "Listeners[0].{ListenerArn: ListenerArn}"
LISTENER = ApiFamily(
    "listener",
    risk=Risk.TRAFFIC,
    service="elbv2",
    resource_type="aws_lb_listener",
    parent=by_arn("LoadBalancerArn", "load_balancer_arn"),
    reads=(
        Read("DescribeListeners", "Listeners"),
        Read("DescribeRules", "{HasRules: length(Rules[?!IsDefault]) > `0`}"),
    ),
    key=fields("Port"),
    id="ListenerArn",
    also_declared_by={"aws_alb_listener": None},
    cloudformation={"AWS::ElasticLoadBalancingV2::Listener": "@"},
    lossy="HasRules || DefaultActions[].AuthenticateOidcConfig",
    undeclarable="DefaultActions[].AuthenticateOidcConfig",
    label=f"listener on {{Protocol}} {{Port}}: {{DefaultActions[].Type}}"
    f" {{{_WHERE_TO.format('DefaultActions')}}}",
    remove=Call("DeleteListener"),
    restore=Call(
        "CreateListener",
        "{Certificates: Certificates[].{CertificateArn: CertificateArn}}",
        action="CreateListener AddTags",
    ),
    lossy_reason="its rules would go with it, or AWS does not give out its sign-in secret",
    saves=(
        _tags("ListenerArn"),
        Read(
            "DescribeListenerCertificates",
            "{OtherCertificates: Certificates[?!IsDefault].CertificateArn}",
            when="Certificates",
        ),
        Read("DescribeListenerAttributes", "{Attributes: Attributes[?Value]}"),
    ),
    then=(
        FollowUp(
            "AddListenerCertificates",  # it takes one at a time
            "OtherCertificates[].{Certificates: [{CertificateArn: @}]}",
            _NEW_LISTENER,
        ),
        FollowUp(
            "ModifyListenerAttributes", "Attributes && {Attributes: Attributes}", _NEW_LISTENER
        ),
    ),
    written=_listener_arguments,
    imported_as="{ListenerArn}",
    is_access=True,
    read_only="Certificates.IsDefault MutualAuthentication.TrustStoreAssociationStatus",
    new_ids="ListenerArn",
)
RULE = ApiFamily(
    "listener_rule",
    risk=Risk.TRAFFIC,
    service="elbv2",
    resource_type="aws_lb_listener_rule",
    parent=_LISTENER,
    reads=(Read("DescribeRules", "Rules[?!IsDefault]"),),
    tidied=_without_doubles,
    key=fields("Priority"),
    id="RuleArn",
    also_declared_by={"aws_alb_listener_rule": None},
    cloudformation={"AWS::ElasticLoadBalancingV2::ListenerRule": "@"},
    lossy="Actions[].AuthenticateOidcConfig",
    undeclarable="Actions[].AuthenticateOidcConfig",
    label=f"rule {{Priority}}: {{Actions[].Type}} {{{_WHERE_TO.format('Actions')}}}",
    remove=Call("DeleteRule"),
    restore=Call("CreateRule", "{Priority: to_number(Priority)}", action="CreateRule AddTags"),
    saves=(_tags("RuleArn"),),
    written=_rule_arguments,
    imported_as="{RuleArn}",
    protection="Actions[?match(Type, '^(fixed|authenticate|jwt)')] && 'guards requests'",
    read_only="IsDefault",
    new_ids="RuleArn",
)
_CERTIFICATES = "{Certificates: [{CertificateArn: CertificateArn}]}"
CERTIFICATE = ApiFamily(
    "listener_certificate",
    risk=Risk.TRAFFIC,
    service="elbv2",
    resource_type="aws_lb_listener_certificate",
    parent=_LISTENER,
    reads=(
        Read(
            "DescribeListeners",
            "Listeners[?Certificates].{Default: Certificates[0].CertificateArn}",
            given="{ListenerArns: [parent]}",
        ),
        Read("DescribeListenerCertificates", "Certificates[?!IsDefault]"),
    ),
    where="CertificateArn != Default && {CertificateArn: CertificateArn}",
    key=fields("CertificateArn"),
    declared_key={"certificate_arn": "certificates[].certificate_arn || certificate_arn"},
    also_declared_by={"aws_alb_listener_certificate": None},
    cloudformation={"AWS::ElasticLoadBalancingV2::ListenerCertificate": "@"},
    label="certificate {CertificateArn}",
    remove=Call("RemoveListenerCertificates", _CERTIFICATES),
    restore=Call("AddListenerCertificates", _CERTIFICATES),
    written=fields("CertificateArn"),
    imported_as="{parent}_{CertificateArn}",
    read_only="Default",
)
TARGET = _Targets(
    "target",
    risk=Risk.TRAFFIC,
    service="elbv2",
    resource_type="aws_lb_target_group_attachment",
    parent=by_arn("TargetGroupArn", "target_group_arn"),
    reads=(
        Read(
            "DescribeTargetHealth",
            "TargetHealthDescriptions[?TargetHealth.State != 'draining'].Target",
        ),
    ),
    # ECS and Kubernetes register addresses in the VPC, and leave no mark on them.
    automatic="match(Id, '^[0-9.]+$|^[0-9a-f:]+$') && AvailabilityZone != 'all'",
    key={"target_id": "Id"},
    declared_key={"target_id": "target_id"},
    also_declared_by={
        "aws_alb_target_group_attachment": None,
        "aws_ecs_service": declared_by_expressions(
            "[load_balancer, load_balancers][].target_group_arn"
        ),
    },
    cloudformation={
        "AWS::ElasticLoadBalancingV2::TargetGroup": "targets"
        " && {target_group_arn: id, target_id: targets[].id || '*'}",
        "AWS::ECS::Service": "load_balancers[].{target_group_arn: target_group_arn,"
        " target_id: '*'}",
    },
    label="target {Id}",
    remove=Call("DeregisterTargets", "{Targets: [@]}"),
    restore=Call("RegisterTargets", "{Targets: [@]}"),
    written=fields("Port", target_id="Id", availability_zone="match(AvailabilityZone, '^all$')"),
    imported_as=None,
)
