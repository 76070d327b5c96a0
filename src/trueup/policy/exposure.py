"""Ask whether a change lets in any address or principal, or only adds denials."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from trueup.model.drift.assessment import WORLD_STAKES, Stake
from trueup.model.drift.finding import Change, Finding, Risk
from trueup.model.paths import names_in
from trueup.policy.direction import is_world_range

_PUBLIC_WHEN_TRUE = re.compile(r"publicly_accessible|public_ip|(endpoint|network)_public_access$")
_OUTBOUND = ("egress", "route", "aws_route", "aws_vpc_security_group_egress_rule")
_ROUTES = re.compile(r"_route(_table|r|r_peer|r_nat)?$")
# Fields that say where traffic goes, or hold free text.
_ADMITS_NOBODY = re.compile(
    r"^(dest(ination)?s?|egress|outbound|routes?)(_|$)|^(description|data|env|app_settings)$"
)


def world_open(finding: Finding) -> bool:
    return any(opens_to_world(finding, change) for change in finding.changes)


def opens_to_world(finding: Finding, change: Change) -> bool:
    """Whether the cloud lets in any address or principal, where it is not meant to."""
    if finding.child and finding.child.risk:
        return finding.child.risk is Risk.PUBLIC
    if change.attribute in (*_OUTBOUND, "tags") or finding.resource_type in _OUTBOUND:
        return False
    if (found := change.assessment) and found.stake in (*WORLD_STAKES, Stake.ISOLATION):
        return bool(found.is_worse) and found.stake in WORLD_STAKES
    if any(map(_ADMITS_NOBODY.search, names_in(change.path))):
        return False
    if _ROUTES.search(finding.resource_type):
        return False
    if isinstance(change.live, bool):
        return change.live and bool(_PUBLIC_WHEN_TRUE.search(change.path))
    return _admits_anyone(change.path, change.live) and not _admits_anyone(
        change.path, _intended(change)
    )


def adds_only_denials(change: Change) -> bool:
    """Whether it is a new rule, statement or whole policy that does nothing but deny."""
    return change.element and _intended(change) is None and _denies(change.live)


def _denies(value: Any) -> bool:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return _denies(json.loads(value))
    if not isinstance(value, dict):
        return False
    if held := value.get("Statement") or value.get("policy"):
        return all(map(_denies, held if isinstance(held, list) else [held]))
    return any(str(value.get(name)).lower() == "deny" for name in ("Effect", "action", "access"))


def _intended(change: Change) -> Any:
    return change.declared if change.planned else change.recorded


def _admits_anyone(path: str, value: Any) -> bool:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return _admits_anyone(path, json.loads(value))
    if isinstance(value, list):
        return any(_admits_anyone(path, item) for item in value)
    if not isinstance(value, dict):
        return (value == "*" and ".Principal" in path) or _is_everyone(str(value))
    if "Statement" in value:
        return _admits_anyone(path, value["Statement"])
    if "Effect" in value:
        anyone = "*" in _leaves(value.get("Principal")) or "NotPrincipal" in value
        return value["Effect"] == "Allow" and anyone and not value.get("Condition")
    is_outbound = str(value.get("direction")).lower() in ("egress", "out", "outbound")
    allows = not (_denies(value) or is_outbound)
    sources = (item for key, item in value.items() if not _ADMITS_NOBODY.search(key))
    return allows and any(_admits_anyone(path, item) for item in sources)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        for item in items:
            yield from _leaves(item)
    else:
        yield value


def _is_everyone(text: str) -> bool:
    if text.endswith(("/global/AllUsers", "/global/AuthenticatedUsers")) or text == "public-read":
        return True
    return is_world_range(text)
