"""Whether a service has given a template's value back in another spelling.

Make one `SameValue` for each resource, and call `means` with two plain values. `is_transformed`
applies the rule that a type's own schema gives for a property. `looks_alike` is a looser test, for
callers that remember the live spelling and so would notice a later change.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from trueup.diff.network_rules import network, protocol_name
from trueup.diff.normalise import scalar_text
from trueup.model.estate.target import Target
from trueup.sources.cloudformation.schema import Names
from trueup.sources.references import References

_AS_WRITTEN = {"Tags", "Variables", "Environment", "Statement", "Parameters"}
_ARN = re.compile(
    r"arn:aws[\w-]*:(?P<service>[\w-]+):(?P<region>[\w-]*):(?P<account>\d*):(?P<resource>.+)"
)
_NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,18})?")
_GENERATED_ID = re.compile(r"(mrk-)?[0-9a-f-]{32,36}")
_ALIAS = re.compile(r"(arn:[\w-]+:kms:[\w-]+:\d+:)?alias/")
_KEY = re.compile(r"arn:[\w-]+:kms:[\w-]+:\d+:key/|(mrk-)?[0-9a-f-]{32,36}$")
_OWN_API = re.compile(r"^arn:[\w-]+:execute-api:[\w-]+:\d+:\w+/")
_ANY_CASE = re.compile(
    r"(Identifier|Window|SubnetGroupName|ParameterGroupName|OptionGroupName|Engine|Protocol"
    r"|DomainName|DNSName|ReplicationGroupId)$"
)
_LOWER_CASE_SERVICES = ("RDS", "DMS", "ElastiCache", "Redshift", "Neptune", "DocDB", "DAX")
_HOST_NAME = re.compile(r"(DomainName|DNSName|HostedZoneName)$")
_RANGE = re.compile(r"[0-9a-fA-F.:]{2,39}/\d{1,3}")
_EPOCH = re.compile(r"[12]\d{9}")
_RATE = re.compile(r"rate\((\d{1,6}) (minute|hour|day)s?\)")
_YAML_FLAGS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}


@dataclass(frozen=True, slots=True)
class SameValue:
    stack: Target
    resource_type: str
    references: References | None = None

    def means(self, expected: Any, actual: Any, names: Names) -> bool | None:
        """None if that depends on a key's alias which could not be read."""
        is_free_form = not _AS_WRITTEN.isdisjoint(names)
        if actual is None:
            return not is_free_form and scalar_text(expected).lower() in ("false", "disabled")
        wanted, found = scalar_text(expected), scalar_text(actual)
        if isinstance(actual, bool):
            return wanted.lower() in _YAML_FLAGS[actual]
        if wanted.startswith("execute-api:/"):  # short for the API that has the policy
            found = _OWN_API.sub("execute-api:/", found)
        if wanted == found or is_free_form:
            return wanted == found
        name = names[-1]
        wanted, found = wanted.strip(), found.strip()
        if wanted.startswith("ssh-"):  # EC2 puts the key pair's name in place of the comment
            return wanted.split()[:2] == found.split()[:2]
        # A template may give a major version, or leave the choice to the service.
        is_loose = wanted.lower() == "latest" or found.startswith(f"{wanted}.")
        if wanted == found or (name.endswith("Version") and is_loose):
            return True
        if _NUMBER.fullmatch(wanted) and _NUMBER.fullmatch(found) and "Version" not in name:
            return Decimal(wanted) == Decimal(found)
        if name.endswith("Protocol") and protocol_name(wanted) == protocol_name(found):
            return True
        if _RANGE.fullmatch(wanted) and _RANGE.fullmatch(found):
            return network(wanted) == network(found)
        if _HOST_NAME.search(name) or (name == "Name" and "::Route53" in self.resource_type):
            return wanted.lower().rstrip(".") == found.lower().rstrip(".")
        if wanted.lower() == found.lower():
            return self._ignores_case(name, found)
        for alias, key in ((wanted, found), (found, wanted)):
            if _ALIAS.match(alias) and _KEY.match(key):
                return self._is_same_key(alias, key)
        return self._is_short_for(wanted, found) or self._is_short_for(found, wanted)

    def _is_same_key(self, alias: str, key: str) -> bool | None:
        stack = self.stack
        named = self.references and self.references.key_arn(stack.account, stack.region, alias)
        if named:
            return key == named or self._is_short_for(key, named)
        # An alias can name only a key of its own account and region.
        of_alias, of_key = _ARN.fullmatch(alias), _ARN.fullmatch(key)
        home = of_alias.group("account", "region") if of_alias else (stack.account, stack.region)
        if of_key and of_key.group("account", "region") != home:
            return False
        return None

    def _ignores_case(self, name: str, found: str) -> bool:
        service = self.resource_type.removeprefix("AWS::").partition("::")[0]
        is_lowered = service in _LOWER_CASE_SERVICES and name.endswith("Name") and found.islower()
        is_a_choice = found.isupper() and name.endswith(("Type", "State", "Status", "Mode"))
        return (
            bool(_ANY_CASE.search(name)) or is_lowered or is_a_choice or found in ("true", "false")
        )

    def _is_short_for(self, name: str, arn: str) -> bool:
        """Whether a name or an id stands for an ARN. A name is looked up where the stack is."""
        parts = _ARN.fullmatch(arn)
        if parts is None:
            return False
        resource = parts["resource"].removesuffix(":*")  # a log group's ARN comes in both forms
        if parts["service"] == "secretsmanager":  # six characters are added to a secret's name
            arn, resource = arn[:-7], resource[:-7]
        if name == arn.removesuffix(":*") or (resource, name) == ("root", parts["account"]):
            return True
        names = {resource, re.split("[:/]", resource, maxsplit=1)[-1]}
        if parts["service"] == "iam":  # its ARN also holds its path
            names.add(resource.rpartition("/")[2])
        if resource.startswith("instance-profile/"):  # none can be passed across accounts
            return name in names
        is_our_account = parts["account"] in ("", self.stack.account)
        is_here = is_our_account and parts["region"] in ("", self.stack.region)
        return name in names and (is_here or bool(_GENERATED_ID.fullmatch(name)))


def looks_alike(declared: str, live: str) -> bool:
    """Whether two texts differ only in case, spacing, separators or how a time is written."""
    if _EPOCH.fullmatch(declared) and _EPOCH.fullmatch(live):  # rounded to a minute or an hour
        return any(int(live) == int(declared) // unit * unit for unit in (1, 60, 3600))
    return _outline(declared) == _outline(live)


def _outline(text: str) -> object:
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    if rate := _RATE.fullmatch(text):
        return timedelta(**{f"{rate[2]}s": int(rate[1])})
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    plain = text.lower().replace("\\052", "*")  # Route 53 escapes a wildcard
    plain = re.sub(r"\s|(?<=[a-z])[_-]|[./]$|^https://", "", plain)
    return sorted(plain.split(",")) if re.fullmatch(r"[\w.:/,]+", plain) else plain


def is_transformed(transform: str, contexts: tuple[Any, ...], actual: Any) -> bool:
    """Whether a schema's `propertyTransform` turns the declared value into the actual one.

    A transform is one or more JSONata expressions, and each gives a value or a regular expression.
    Some are written against the resource and some against the block that holds the property, so
    `contexts` has both.
    """
    # It is slow to import, and few scans need it.
    from jsonata import Jsonata

    found = scalar_text(actual)
    for expression in transform.split("$OR"):
        for context in contexts:
            # The library raises Python's own errors for a value of the wrong type.
            with suppress(Exception):
                result = Jsonata(expression).evaluate(context)
                if result is not None and scalar_text(result) == found:
                    return True
                if isinstance(result, str) and re.fullmatch(result, found):
                    return True
    return False
