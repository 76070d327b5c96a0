"""Simple Notification Service."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import (
    ApiCall,
    ReadApi,
    ResourcePolicy,
    Translation,
    Values,
    first,
    policy_text,
)
from trueup.aws.rows.listing import Detail, Exposure, Listing
from trueup.aws.rows.service import (
    PAIRS,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    tag_resource_calls,
)
from trueup.aws.values import accounts_in
from trueup.diff.normalise import as_list, document
from trueup.model.drift.finding import Child, Risk, Severity

_OWNER_ACTIONS = (
    "GetTopicAttributes SetTopicAttributes AddPermission RemovePermission "
    "DeleteTopic Subscribe ListSubscriptionsByTopic Publish"
)
_SETTABLE = (
    *("DeliveryPolicy", "FilterPolicy", "FilterPolicyScope", "RawMessageDelivery"),
    *("RedrivePolicy", "SubscriptionRoleArn"),
)
_SET_BY_SNS = (
    *("ConfirmationWasAuthenticated", "EffectiveDeliveryPolicy", "Endpoint", "Owner", "Protocol"),
    *("PendingConfirmation", "SubscriptionArn", "SubscriptionPrincipal", "TopicArn"),
)
_DEFAULT_SID = "__default_statement_ID"


class TopicPolicy(ResourcePolicy):
    """A topic always has a policy. The default lets in only the topic's own account."""

    name = "topic_policy"
    resource_type = "aws_sns_topic_policy"
    parent_argument = "arn"
    shown_in = ("policy",)
    reset = "restore the default"
    added_by = "SetTopicAttributes"
    write_actions = ("sns:SetTopicAttributes",)
    read_actions = ("sns:GetTopicAttributes",)

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        answer = first(api, "sns", "get_topic_attributes", TopicArn=parent)
        return self.holding(parent, answer.get("Attributes", {}).get("Policy"))

    def is_default(self, item: Any) -> bool:
        parsed = document(item)
        statements = parsed.get("Statement", []) if isinstance(parsed, dict) else []
        if len(statements) != 1 or statements[0].get("Sid") != _DEFAULT_SID:
            return False
        keys = statements[0].get("Condition", {}).get("StringEquals", {})
        # Anyone can keep the Sid and put another account into the condition.
        own = accounts_in(statements[0].get("Resource"))
        return len(own) == 1 and any(
            key.lower() in ("aws:sourceowner", "aws:sourceaccount") and set(as_list(value)) == own
            for key, value in keys.items()
        )

    def translations(self) -> Mapping[str, Translation]:
        return {
            "AWS::SNS::TopicPolicy": self.on_each("topics"),
            "AWS::SNS::TopicInlinePolicy": self.on_each("topic_arn"),
        }

    def removal(self, child: Child) -> ApiCall:
        statement = {
            "Sid": _DEFAULT_SID,
            "Effect": "Allow",
            "Principal": {"AWS": "*"},
            "Action": [f"SNS:{action}" for action in _OWNER_ACTIONS.split()],
            "Resource": child.parent,
            "Condition": {"StringEquals": {"AWS:SourceOwner": child.parent.split(":")[4]}},
        }
        default = {"Version": "2008-10-17", "Id": "__default_policy_ID", "Statement": [statement]}
        return _set_policy(child.parent, default)

    def restoration(self, child: Child) -> ApiCall:
        return _set_policy(child.parent, child.value)


def _set_policy(topic: str, policy: Any) -> ApiCall:
    setting = {"AttributeName": "Policy", "AttributeValue": policy_text(policy)}
    return ApiCall("sns", "set_topic_attributes", {"TopicArn": topic, **setting})


class _Subscriptions(ApiFamily):
    def translations(self) -> Mapping[str, Translation]:
        return {**super().translations(), "AWS::SNS::Topic": self._of_topic}

    def _of_topic(self, given: Values) -> Iterator[tuple[str, Values]]:
        # A stack does not give out the ids of those that the topic itself declares.
        if given.get("subscription"):
            yield self.resource_type, {"id": given["id"]}

    def restoration(self, child: Child) -> ApiCall:
        given = child.value.get("Attributes", {})
        settings = {name: value for name, value in given.items() if name in _SETTABLE}
        if settings.get("RawMessageDelivery") == "false":  # which some protocols refuse
            del settings["RawMessageDelivery"]
        return super().restoration(replace(child, value=child.value | {"Attributes": settings}))


# A long random part of a URL is as good as a password, and a field of this name is masked.
_SECRET_URL = "match(Endpoint, '^https?://[^/]+/.*[A-Za-z0-9]{20}')"
SUBSCRIPTION = _Subscriptions(
    "subscription",
    risk=Risk.DATA_OUT,
    service="sns",
    resource_type="aws_sns_topic_subscription",
    parent=Link("TopicArn", "topic_arn", reference="arn"),
    # One that awaits confirmation receives nothing, and cannot be removed.
    reads=(
        Read("ListSubscriptionsByTopic", "Subscriptions[?starts_with(SubscriptionArn, 'arn:')]"),
    ),
    where=f"merge(@, {_SECRET_URL} && {{Endpoint: match(Endpoint, '^[^/]+//[^/]+'),"
    " WebhookUrl: Endpoint} || `{}`)",
    key={"protocol": "Protocol", "endpoint": "WebhookUrl || Endpoint"},
    id="SubscriptionArn",
    cloudformation={"AWS::SNS::Subscription": "@"},
    built_in="Endpoint == 'https://global.sns-api.chatbot.amazonaws.com'",
    label="subscription of {Protocol} {Endpoint}",
    remove=Call("Unsubscribe"),
    restore=Call("Subscribe"),
    quoted="Protocol",
    written=fields("Protocol Endpoint"),
    imported_as="{SubscriptionArn}",
    is_access=True,
    new_ids="SubscriptionArn",
    read_only=" ".join(("Owner", *(f"Attributes.{name}" for name in _SET_BY_SNS))),
    saves=(Read("GetSubscriptionAttributes", "{Attributes: Attributes}"),),
    lossy="match(Protocol, '^(http|email)')"
    " || (account(Endpoint) && account(Endpoint) != account(SubscriptionArn))",
    lossy_reason="one that is made again stays pending until its recipient confirms it",
)

TOPIC = ResourceType(
    "aws_sns_topic",
    cloudformation="AWS::SNS::Topic",
    children=(TopicPolicy(), SUBSCRIPTION),
    listing=Listing(
        "sns",
        "ListTopics",
        "Topics",
        id="TopicArn",
        arn="TopicArn",
        name="tail(TopicArn)",
        details=(
            Detail("ListTagsForResource", {"ResourceArn": "TopicArn"}),
            Detail("GetTopicAttributes", {"TopicArn": "TopicArn"}),
        ),
        exposures=(
            Exposure(
                "policy",
                "public(Attributes.Policy)",
                "its policy lets anyone in",
                Severity.CRITICAL,
            ),
        ),
        access={"policy": "Attributes.Policy"},
    ),
    writes=MutatingActions(
        "sns",
        change="AddPermission PutDataProtectionPolicy RemovePermission SetTopicAttributes",
        delete="DeleteTopic",
    ),
    parts=("aws_sns_topic_policy",),
)

SERVICE = AwsService(
    "sns",
    types=(TOPIC,),
    provider_reads="GetDataProtectionPolicy Get*Attributes ListTagsForResource",
    tag_actions=TagActions(read="ListTagsForResource", add="TagResource", remove="UntagResource"),
    tag_calls={"sns": tag_resource_calls("sns", "ResourceArn", "Tags", PAIRS)},
)
