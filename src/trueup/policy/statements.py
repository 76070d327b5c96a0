"""Assess IAM policy documents and attachments by who gains which rights."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from trueup.model.drift.assessment import Assessment, Stake
from trueup.model.paths import Steps
from trueup.policy.direction import is_world_range
from trueup.policy.edit import Edit, both_ways, gravest, items_of, parsed

# With any of these, a principal can give itself other rights, or turn off what would notice.
_ESCALATING = re.compile(
    r"iam:(?!get|list|generate|simulate)|sts:assume|organizations:(?!describe|list)|sso:"
    r"|cloudtrail:(stop|delete|update|put)|kms:(creategrant|schedulekeydeletion)"
    r"|ssm:(sendcommand|startsession)|lambda:(updatefunction|addpermission)"
    r"|[\w-]+:(put|set|delete)\w*(policy|acl|accessblock)|[^:]*:?\*$|[^:]*[*?][^:]*:"
)
_READS_SECRETS = re.compile(r"secretsmanager:(batch)?get|kms:decrypt")
# Condition keys that say who calls, or from where. Others leave `"Principal": "*"` public.
_NAMES_THE_CALLER = re.compile(
    r"principal|source|calleraccount|dataaccesspoint|userid|:(sub|aud)$|endpoint|vpc"
)
_MORE_VALUES_MATCH_MORE = re.compile(r"(?!.*not).*(equals|like|ipaddress|bool)")
_ATTACHMENTS = ("managed_policy_arns", "policy_arns")
_AWS_MANAGED = re.compile(r"arn:[\w-]+:iam::aws:policy/")
_DENYING_NAME = re.compile(r"(?i)deny|quarantine|revoke")
_READING_NAME = re.compile(r"ReadOnly|ViewOnly")


@dataclass(frozen=True, slots=True)
class Scope:
    """The actions, resources or principals that a statement lists, or all but those."""

    patterns: frozenset[str]
    is_negated: bool

    def covers(self, other: "Scope") -> bool:
        if self.is_negated:
            return other.is_negated and not other.lacks(self)
        return "*" in self.patterns if other.is_negated else not self.lacks(other)

    def lacks(self, other: "Scope") -> list[str]:
        """The other's patterns that none of its own takes in."""
        wild = [pattern for pattern in self.patterns if "*" in pattern]
        unlisted = other.patterns - self.patterns
        return [text for text in unlisted if not any(_takes_in(pattern, text) for pattern in wild)]


@dataclass(frozen=True, slots=True)
class Statement:
    allows: bool
    actions: Scope
    resources: Scope
    principals: Scope
    conditions: Mapping[tuple[str, str], frozenset[str]]  # by test and key

    def covers(self, other: "Statement") -> bool:
        """Whether it applies to every request that the other applies to."""
        return (
            self.allows == other.allows
            and self.actions.covers(other.actions)
            and self.resources.covers(other.resources)
            and self.principals.covers(other.principals)
            and self.asks_no_more_than(other)
        )

    def asks_no_more_than(self, other: "Statement") -> bool:
        for (test, key), values in self.conditions.items():
            theirs = other.conditions.get((test, key))
            is_a_choice = _MORE_VALUES_MATCH_MORE.match(test)
            if theirs is None or not (theirs <= values if is_a_choice else theirs == values):
                return False
        return True

    @property
    def is_public(self) -> bool:
        anyone = "*" in self.principals.patterns or self.principals.is_negated
        return anyone and not any(
            _NAMES_THE_CALLER.search(key)
            and _MORE_VALUES_MATCH_MORE.match(test)
            and not any(value == "*" or is_world_range(value) for value in values)
            for (test, key), values in self.conditions.items()
        )


def assess_statements(edit: Edit) -> Assessment | None:
    """Assess whole statements, documents or attached policies. None if the edit holds none."""
    if edit.steps[0] in _ATTACHMENTS and edit.is_element:
        return _attachment(edit)
    before, after = (list(_statements_in(side)) for side in (edit.intended, edit.live))
    if not before and not after:
        return None
    # A statement that was narrowed or widened may show as one that went and one that came.
    others = _statements_in(edit.replacements())
    wider = [other for other in others if all(map(other.covers, before or after))]
    return _between(before or wider, after or wider)


def assess_in_statement(statement: Mapping[str, Any], steps: Steps, edit: Edit) -> Assessment:
    """Assess an edit to a part of a live statement. The steps lead from the statement to it."""
    if "Effect" not in statement:
        return Assessment(Stake.PRIVILEGE, None)
    before, after = ([_statement(_with(statement, steps, value))] for value in edit.whole_values())
    return _between(before, after)


def _attachment(edit: Edit) -> Assessment:
    """Only the policy's name is in sight. One that is not AWS's own may deny as well as allow."""
    arn = str(edit.live or edit.intended)
    is_aws_managed = bool(_AWS_MANAGED.match(arn))
    denies = bool(is_aws_managed and _DENYING_NAME.search(arn))
    stake = Stake.PERMISSION if is_aws_managed and _READING_NAME.search(arn) else Stake.PRIVILEGE
    is_worse = (edit.live is None) == denies
    may_deny = _DENYING_NAME.search(arn) and not is_aws_managed
    found = both_ways(
        stake if is_worse else None, stake if may_deny or not is_worse else None, stake
    )
    return replace(found, is_guess=not is_aws_managed)


def _between(before: list[Statement], after: list[Statement]) -> Assessment:
    return both_ways(_granted(before, after), _granted(after, before), Stake.PERMISSION)


def _granted(before: list[Statement], after: list[Statement]) -> Stake | None:
    stakes = [_stake_of(new, before) for new in _beyond(after, before) if new.allows]
    if any(not old.allows for old in _beyond(before, after)):
        stakes.append(Stake.PRIVILEGE)
    return gravest(stakes)


def _beyond(statements: list[Statement], others: list[Statement]) -> Iterator[Statement]:
    return (one for one in statements if not any(other.covers(one) for other in others))


def _stake_of(new: Statement, before: list[Statement]) -> Stake:
    if new.is_public:
        return Stake.ANY_PRINCIPAL
    old = before[0] if len(before) == 1 and before[0].allows else None
    principals = old.principals.lacks(new.principals) if old else new.principals.patterns
    if any(not principal.endswith(".amazonaws.com") for principal in principals):
        return Stake.PRIVILEGE
    if new.actions.is_negated or (old and not old.asks_no_more_than(new)):
        return Stake.PRIVILEGE
    if principals and new.principals.patterns and not new.resources.patterns:
        return Stake.PRIVILEGE  # a trust policy: one more service may take the role
    actions = list(new.actions.patterns)
    if old and old.resources.covers(new.resources):
        actions = old.actions.lacks(new.actions)
    is_everywhere = "*" in new.resources.patterns or new.resources.is_negated
    if any(_ESCALATING.match(a) or (is_everywhere and _READS_SECRETS.match(a)) for a in actions):
        return Stake.PRIVILEGE
    return Stake.PERMISSION


def _statements_in(value: Any) -> Iterator[Statement]:
    value = parsed(value)
    if isinstance(value, dict) and "Effect" in value:
        yield _statement(value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _statements_in(item)


def _statement(written: Mapping[str, Any]) -> Statement:
    tests = written.get("Condition")
    conditions = {
        (test.lower(), key.lower()): frozenset(_texts(values))
        for test, keys in (tests.items() if isinstance(tests, dict) else ())
        if isinstance(keys, dict)
        for key, values in keys.items()
        if items_of(values)
    }
    actions = _scope(written, "Action")
    return Statement(
        str(written.get("Effect")).lower() != "deny",
        replace(actions, patterns=frozenset(action.lower() for action in actions.patterns)),
        _scope(written, "Resource"),
        _scope(written, "Principal"),
        conditions,
    )


def _scope(written: Mapping[str, Any], key: str) -> Scope:
    negated = written.get(f"Not{key}")
    return Scope(frozenset(_texts(negated or written.get(key))), bool(negated))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif value not in (None, ""):
        yield str(value)


def _takes_in(pattern: str, text: str) -> bool:
    """Match `*` alone as a wildcard, in one pass."""
    first, *middle, last = pattern.split("*")
    if not text.startswith(first):
        return False
    at = len(first)
    for piece in middle:
        at = text.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return text[at:].endswith(last)


def _with(block: Any, steps: Steps, value: Any) -> Any:
    if not steps:
        return value
    fields = dict(block) if isinstance(block, Mapping) else {}
    return fields | {steps[0]: _with(fields.get(steps[0]), steps[1:], value)}
