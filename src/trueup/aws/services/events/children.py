"""A bus's rules, and a rule's targets."""

from collections.abc import Iterator, Mapping

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import UNRESOLVED, Translation, Values
from trueup.diff.normalise import as_list
from trueup.model.drift.finding import Risk

_BUS = "match(parent, '(.*)/') || 'default'"
_RULE = "match(parent, '[^/]+$')"
_WHICH = f"EventBusName: {_BUS}, Rule: {_RULE}"


def _rule_name(bus: str | None, rule: str) -> str:
    bus = (bus or "default").split(":event-bus/")[-1]
    return rule if bus == "default" else f"{bus}/{rule}"


class _Targets(ApiFamily):
    """Their parent is `bus/rule`, or the rule's name alone on the default bus."""

    def parent_name(self, resource_id: str, arn: str | None) -> str:
        bus, _, rule = resource_id.split(":rule/")[-1].replace("|", "/").rpartition("/")
        return _rule_name(bus, rule)

    def _declared(self, values: Values) -> Iterator[tuple[str, str]]:
        if values.get("rule") and values.get("target_id"):
            yield _rule_name(values.get("event_bus_name"), values["rule"]), values["target_id"]

    def translations(self) -> Mapping[str, Translation]:
        return {"AWS::Events::Rule": self._of_rule}

    def _of_rule(self, given: Values) -> Iterator[tuple[str, Values]]:
        rule = self.parent_name(given["id"], None).rpartition("/")[2]
        for target in as_list(given.get("targets")):
            name = target["id"] if isinstance(target, dict) else UNRESOLVED
            yield self.resource_type, given | {"rule": rule, "target_id": name}


TARGET = _Targets(
    "event_target",
    risk=Risk.DATA_OUT,
    service="events",
    resource_type="aws_cloudwatch_event_target",
    parent=Link("Rule", "rule"),
    reads=(Read("ListTargetsByRule", "Targets", given=f"{{{_WHICH}}}"),),
    key={"target_id": "Id"},
    label="target {Id}: events sent to {Arn}",
    remove=Call("RemoveTargets", f"{{{_WHICH}, Ids: [Id]}}"),
    restore=Call("PutTargets", f"{{{_WHICH}, Targets: [@]}}"),
    written=fields(
        "Arn RoleArn Input InputPath DeadLetterConfig RetryPolicy",
        target_id="Id",
        rule=f"contains(parent, '/') && {_RULE} || `null`",
        event_bus_name="match(parent, '(.*)/')",
        sqs_target="SqsParameters",
        kinesis_target="KinesisParameters",
        http_target="HttpParameters",
        input_transformer="InputTransformer.{input_paths: InputPathsMap,"
        " input_template: InputTemplate}",
    ),
    imported_as="{parent}/{Id}",
)
RULE = ApiFamily(
    "bus_rule",
    risk=Risk.DATA_OUT,
    service="events",
    resource_type="aws_cloudwatch_event_rule",
    # The inventory lists the rules of the default bus.
    parent=Link(
        "EventBusName",
        "event_bus_name",
        own="match(id, '^(?!default$).+')",
        spelled="match(event_bus_name, '(?:.*:event-bus/)?(.+)')",
    ),
    reads=(Read("ListRules", "Rules"),),
    where="State != 'DISABLED' && @",
    key=fields("Name"),
    cloudformation={"AWS::Events::Rule": "{name: match(id, '[^|/]+$')}"},
    built_in="ManagedBy",
    label="rule {Name}",
    reset="disable it",
    remove=Call("DisableRule"),
    restore=Call("EnableRule"),
    calls="(Put|Enable)Rule$",
    written=fields("Name Description EventPattern RoleArn"),
    imported_as="{parent}/{Name}",
    is_switched_off=True,
)
