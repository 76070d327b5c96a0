"""Read a queue message: a verdict, a Config compliance event or a tag-change event."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from trueup.config.base import spelled
from trueup.config.tags import TagPolicy
from trueup.model.estate.tags import MAX_TAGS, TagProblem, parse_arn, plain_arn
from trueup.model.text import truncate
from trueup.tags.policy.rules import Breach, check_write

_MOST_ENVELOPES = 4
_TAG_CHANGE = "Tag Change on Resource"


@dataclass(frozen=True, slots=True)
class ComplianceMessage:
    arn: str
    account: str
    schema_version: str
    # None for a value asks the policy's rules; no keys at all mean the policy's required ones.
    tags: Mapping[str, str | None] = field(default_factory=dict)
    breach: Breach = Breach.MISSING

    @property
    def digest(self) -> str:
        """The same for the same content, whatever the envelope, spacing or key order."""
        content = [self.arn, self.schema_version, self.breach, dict(self.tags)]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    def body(self) -> str:
        return json.dumps(
            {
                "resource_arn": self.arn,
                "account_id": self.account,
                "schema_version": self.schema_version,
                "proposed_tags": dict(self.tags),
                "violation_type": self.breach,
            }
        )


@dataclass(frozen=True, slots=True)
class ConfigEvent:
    """It has no ARN: AWS Config must be asked for that."""

    account: str
    region: str
    resource_type: str
    resource_id: str


@dataclass(frozen=True, slots=True)
class NoWork:
    """A sound message that asks for no work."""

    reason: str


def read_message(body: str, policy: TagPolicy) -> ComplianceMessage | ConfigEvent | NoWork:
    """Raises TagProblem for a message that no retry can mend."""
    data = _object(body)
    for _ in range(_MOST_ENVELOPES):
        if "resource_arn" in data or "proposed_tags" in data:
            return _verdict(data, policy)
        if "newEvaluationResult" in data:
            return _config_event(data)
        if data.get("detail-type") == _TAG_CHANGE:
            return _tag_change(data, policy)
        if isinstance(data.get("messageType"), str):
            return NoWork(f"a {_shown(data['messageType'])} notice from Config")
        inner = data.get("Message", data.get("detail"))
        if inner is None:
            break
        data = _object(inner)
    raise TagProblem(
        "unknown-message", "not a verdict, a Config compliance event or a tag-change event"
    )


def checked_arn(text: Any, account: str) -> str:
    arn = parse_arn(text.strip()) if isinstance(text, str) else None
    if arn is None:
        raise TagProblem("bad-arn", f"{_shown(text)} is not an ARN")
    if arn.service == "cloudformation":
        raise TagProblem("cloudformation-arn", "tagging a stack can start an update of it")
    if arn.account not in ("", account):
        raise TagProblem(
            "account-mismatch", f"the account is {account}, but the ARN is in {arn.account}"
        )
    return plain_arn(text.strip())


def _object(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        try:
            # Numbers keep their text: a cost centre of 1.10 is not 1.1.
            value = json.loads(value.removeprefix("\ufeff"), parse_int=str, parse_float=str)
        except (ValueError, RecursionError) as error:
            raise TagProblem("malformed-json", f"not JSON: {error}") from None
    if not isinstance(value, dict):
        raise TagProblem("unknown-message", "the JSON is not an object")
    return value


def _verdict(data: Mapping[str, Any], policy: TagPolicy) -> ComplianceMessage:
    for name in ("resource_arn", "account_id", "schema_version"):
        if not isinstance(data.get(name), str) or not data[name].strip():
            raise TagProblem("missing-field", f"the verdict has no {name}")
    account = _account(data["account_id"])
    arn = checked_arn(data["resource_arn"], account)
    named = data.get("violation_type") or Breach.MISSING
    try:
        breach = Breach(spelled(str(named)))
    except ValueError:
        message = f"violation_type is {_shown(named)}; use one of {', '.join(Breach)}"
        raise TagProblem("unknown-violation", message) from None
    tags = _proposed(data.get("proposed_tags") or {})
    if breach is Breach.MISSING:  # the others write nothing, whatever they propose
        for key, value in tags.items():
            check_write(policy, key, value, unattended=value is not None)
    return ComplianceMessage(
        arn, account, truncate(data["schema_version"].strip(), 100), tags, breach
    )


def _proposed(tags: Any) -> dict[str, str | None]:
    if not isinstance(tags, dict) or not all(isinstance(v, str | None) for v in tags.values()):
        raise TagProblem("bad-tags", "proposed_tags should map each key to a string or null")
    if len(tags) > MAX_TAGS:
        raise TagProblem("too-many-tags", f"{len(tags)} tags are proposed; AWS takes {MAX_TAGS}")
    if len({key.casefold() for key in tags}) < len(tags):
        raise TagProblem("bad-tags", "proposed_tags has one key in two letter cases")
    return {key: (value or "").strip() or None for key, value in tags.items()}


def _config_event(data: Mapping[str, Any]) -> ConfigEvent | NoWork:
    result = data["newEvaluationResult"]
    compliance = result.get("complianceType") if isinstance(result, dict) else None
    names = ("awsAccountId", "awsRegion", "resourceType", "resourceId")
    if not compliance or not all(data.get(n) and isinstance(data[n], str) for n in names):
        message = f"a Config event needs {', '.join(names)} and a complianceType"
        raise TagProblem("missing-field", message)
    if compliance != "NON_COMPLIANT":
        return NoWork(f"Config says {_shown(compliance)}")
    if not re.fullmatch(r"[a-z]+(-[a-z]+)+-\d", data["awsRegion"]):
        raise TagProblem("missing-field", f"{_shown(data['awsRegion'])} is not a region")
    return ConfigEvent(_account(data["awsAccountId"]), *(data[name] for name in names[1:]))


def _tag_change(data: Mapping[str, Any], policy: TagPolicy) -> ComplianceMessage:
    """Its copy of the tags may be out of date by now, so only the ARN is taken."""
    resources = data.get("resources")
    if not isinstance(resources, list) or len(resources) != 1:
        raise TagProblem("missing-field", "a tag-change event should name one resource")
    named = parse_arn(str(resources[0]))
    account = _account(data.get("account") or (named and named.account))
    return ComplianceMessage(checked_arn(resources[0], account), account, policy.schema_version)


def _account(value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"[0-9]{12}", value.strip()):
        raise TagProblem("bad-account", f"{_shown(value)} is not an account id of 12 digits")
    return value.strip()


def _shown(value: Any) -> str:
    return repr(truncate(value, 80)) if isinstance(value, str) else truncate(json.dumps(value), 80)
