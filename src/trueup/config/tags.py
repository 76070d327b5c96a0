"""Settings for the tag policy and its worker."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, Field

from trueup.config.base import AccountId, Duration, Many, Section, Text
from trueup.model.estate.tags import check_tag

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_FACTS = ("account", "region", "workspace", "owner", "creator")


def _key(key: str) -> str:
    check_tag(key)
    if "," in key:
        raise ValueError(f"{key!r} holds a comma; write several keys as a list: [a, b]")
    return key


def _template(value: str) -> str:
    for name in PLACEHOLDER.findall(value):
        if name not in _FACTS:
            raise ValueError(f"{{{name}}} is not known; use one of {', '.join(_FACTS)}")
    return value


Key = Annotated[str, AfterValidator(_key)]


class ValueMatch(Section):
    """Every key that is given must match, by any one of its values. `*` is a wildcard."""

    account: Many[AccountId] = ()
    """An account's id."""
    region: Many[str] = ()
    """Such as eu-west-1."""
    workspace: Many[str] = ()
    """A target's name."""
    resource_type: Many[str] = ()
    """Such as `aws_db_*`."""
    owner: Many[str] = ()
    """The resource's owner."""
    creator: Many[str] = ()
    """Who made an unmanaged resource, such as `role/data-*`."""


class ValueRule(Section):
    match: ValueMatch = ValueMatch()
    set: dict[Key, Annotated[Text, AfterValidator(_template)]]
    """A value may hold {account}, {region}, {workspace}, {owner} or {creator}."""


class TagNotices(Section):
    """Names of `channels`, or Apprise URLs. `${NAME}` takes a value from the environment."""

    security: Many[str] = ()
    """Told of each quarantine."""
    owners: dict[str, Many[str]] = Field(default_factory=dict)
    """Where each owner is told."""
    default: Many[str] = ()
    """For resources whose owner is unknown or not listed."""
    remind_after: Duration = timedelta(days=3)
    """The least time before a notice is repeated."""


class TagPolicy(Section):
    schema_version: Text = "1"
    """Your name for this edition of the policy. Verdicts and the audit trail carry it."""
    required: Many[Key] = ()
    """Keys that every resource must have."""
    allowed_values: dict[Key, Many[Text]] = Field(default_factory=dict)
    """`*` is a wildcard."""
    forbidden_values: dict[Key, Many[Text]] = Field(default_factory=dict)
    """Values that put a resource in quarantine."""
    restricted: dict[Key, Many[Text]] = Field(default_factory=dict)
    """Classifications that the worker leaves to a person."""
    writable: Many[Key] = ()
    """The only keys that trueup may write unattended."""
    values: Many[ValueRule] = ()
    """In order: the first matching rule that gives a key a value decides it."""
    max_age: Duration = timedelta(hours=24)
    """How long ownership from a scan or a manifest is trusted."""
    notify: TagNotices = TagNotices()
    table: str | None = None
    """A DynamoDB table's name or ARN, for a worker that runs with no database."""


class TagSettings(Section):
    tags: TagPolicy = TagPolicy()
    """The tag policy."""
